"""One text's graphs as arc diagrams, with a panel for each type of edge."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from graphtext.core import progress
from graphtext.core.errors import GraphtextError
from graphtext.graphs.dgl_graphs import Relation
from graphtext.model.inspection import DOCUMENT, TextGraph
from graphtext.studies.report.figures import plain

MAX_NODES = 60

_CUBIC = Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4


def _relations_to_draw(graph: TextGraph) -> list[Relation]:
    """List the relations that have something to show among a text's own nodes."""
    return [
        relation
        for relation, edges in graph.edges.items()
        if relation[0] != DOCUMENT and (len(edges.weights) or relation in graph.learned)
        if graph.nodes[relation[0]].names
    ]


def draw(graph: TextGraph, title: str) -> Figure:
    if not (relations := _relations_to_draw(graph)):
        raise GraphtextError(
            "The model has no edges among this text's words. Try a longer text, or a model with "
            "a graph of words, such as one trained with --recipe textgsl."
        )
    if (columns := max(len(_names(graph, each)) for each in relations)) > MAX_NODES:
        progress.warn(f"Only the first {MAX_NODES} nodes are drawn")
        columns = MAX_NODES
    figure = Figure(figsize=(max(7, 0.55 * columns), 0.4 + 2.6 * len(relations)), layout="tight")
    figure.suptitle(plain(title, 100), x=0.02, ha="left", fontweight="bold")
    panels = figure.subplots(len(relations), squeeze=False).ravel()
    for number, (axes, relation) in enumerate(zip(panels, relations, strict=True)):
        peers = [graph.edges[other] for other in relations if other[::2] == relation[::2]]
        strongest = max([1e-9, *(w for each in peers for w in each.weights.abs().tolist())])
        _panel(axes, graph, relation, columns, strongest, f"C{number}")
    return figure


def _names(graph: TextGraph, relation: Relation) -> list[str]:
    """Name a relation's sources and then, if they are of another type, its targets."""
    return [name for end in dict.fromkeys(relation[::2]) for name in graph.nodes[end].names]


def _panel(
    axes: Any, graph: TextGraph, relation: Relation, columns: int, strongest: float, colour: str
) -> None:
    names, edges = _names(graph, relation), graph.edges[relation]
    targets = edges.targets + len(names) - len(graph.nodes[relation[2]].names)
    ends = zip(edges.sources.tolist(), targets.tolist(), edges.weights.tolist(), strict=True)
    shown = {(s, t): w for s, t, w in ends if s != t and max(s, t) < MAX_NODES}
    names = names[:MAX_NODES]
    longest = max((abs(source - target) for source, target in shown), default=1)
    for (source, target), weight in shown.items():
        mutual = (target, source) in shown
        if mutual and source > target:
            continue
        share, height = abs(weight) / strongest, (abs(source - target) / longest) ** 0.6
        curve = Path(
            [(source, 0), (source, 1.3 * height), (target, 1.3 * height), (target, 0)], _CUBIC
        )
        axes.add_patch(
            FancyArrowPatch(
                path=curve,
                arrowstyle="-" if mutual else "-|>",
                mutation_scale=10,
                color=colour,
                linewidth=0.4 + 3.2 * share,
                linestyle="-" if weight >= 0 else ":",
                alpha=0.25 + 0.7 * share,
            )
        )
        if len(shown) <= 60:
            middle = (source + target) / 2, 0.975 * height
            axes.text(*middle, f"{weight:.2f}", ha="center", va="bottom", fontsize=7)
    kind = "learned weights" if relation in graph.learned else "the graph's weights"
    axes.set_title(plain(f"{relation[1]} edges, with {kind}", 100), loc="left", size=10)
    axes.set_xticks(range(len(names)), [plain(name, 20) for name in names], rotation=35, ha="right")
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(0, 1.12), yticks=[])
    axes.spines[["top", "left", "right"]].set_visible(False)
