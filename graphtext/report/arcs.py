"""One text's graphs as arc diagrams, with a panel for each type of edge."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from graphtext.pipeline.inspection import EdgeSet
from graphtext.report.figures import plain

MAX_NODES = 60

_CUBIC = Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4


def draw(edge_sets: Sequence[EdgeSet], title: str) -> Figure:
    columns = min(MAX_NODES, max(len(each.nodes) for each in edge_sets))
    figure = Figure(figsize=(max(7, 0.55 * columns), 0.4 + 2.6 * len(edge_sets)), layout="tight")
    figure.suptitle(plain(title, 100), x=0.02, ha="left", fontweight="bold")
    panels = figure.subplots(len(edge_sets), squeeze=False).ravel()
    for number, (axes, each) in enumerate(zip(panels, edge_sets, strict=True)):
        peers = [
            abs(w) for other in edge_sets if other.graph == each.graph for *_, w in other.edges
        ]
        _panel(axes, each, columns, max([1e-9, *peers]), f"C{number}")
    return figure


def _panel(axes: Any, edges: EdgeSet, columns: int, strongest: float, colour: str) -> None:
    names = edges.nodes[:MAX_NODES]
    shown = {(s, t): w for s, t, w in edges.edges if s != t and max(s, t) < len(names)}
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
    kind = "learned weights" if edges.learned else "the graph's weights"
    axes.set_title(
        plain(f"{edges.graph}: {edges.type} edges, with {kind}", 100), loc="left", size=10
    )
    axes.set_xticks(range(len(names)), [plain(name, 20) for name in names], rotation=35, ha="right")
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(0, 1.12), yticks=[])
    axes.spines[["top", "left", "right"]].set_visible(False)
