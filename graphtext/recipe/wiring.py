"""Check that a recipe's parts fit together, as far as its other mistakes allow."""

from typing import Any

from graphtext.errors import unknown
from graphtext.recipe.binder import INVALID
from graphtext.recipe.problems import KeyPath, Problems
from graphtext.recipe.schema import BranchPlan, Recipe
from graphtext.recipe.spec import Spec

_Nodes = tuple[str, str | None]
"""A node set, and the graph that it belongs to."""

_DOCUMENTS: _Nodes = ("documents", None)


def check_wiring(recipe: Recipe, problems: Problems) -> None:
    if (nodes := _nodes(recipe.model, ("model",), recipe, problems)) not in (None, _DOCUMENTS):
        problems.add(("model",), f"yields {_describe(nodes)}, not documents. Add a readout.")
    if recipe.losses == {}:
        problems.add(("losses",), "needs at least one loss.")
    if recipe.losses is not INVALID and recipe.augmenters == {}:
        for name in recipe.augmented_losses:
            problems.add(("losses", name), "needs augmented texts, but there is no augmenter.")


def _nodes(branch: BranchPlan, path: KeyPath, recipe: Recipe, problems: Problems) -> _Nodes | None:
    """What a branch yields, or None where a mistake makes that unknowable."""
    if branch is INVALID or INVALID in (branch.graph, branch.branches):
        return None
    nodes = None
    if bool(branch.graph) == bool(branch.branches):
        problems.add(path, "needs either a `graph` or `branches`.")
    elif branch.branches:
        nodes = _joined(branch.branches, path, recipe, problems)
        if branch.fusion is None:
            problems.add((*path, "fusion"), "is required, to join the branches.")
    elif branch.graph:
        nodes = _source(branch.graph, (*path, "graph"), recipe, problems)
        if branch.fusion is not None:
            problems.add((*path, "fusion"), "joins branches, and there are none.")
    for key in ("fusion", "encoder", "readout"):
        layer = getattr(branch, key)
        if nodes and isinstance(layer, Spec) and nodes[0] not in layer.part.accepts:
            accepted = " or ".join(layer.part.accepts)
            problems.add((*path, key), f"{layer.name} works on {accepted}, not {_describe(nodes)}.")
    return _DOCUMENTS if branch.readout is not None else nodes


def _source(graph: str, path: KeyPath, recipe: Recipe, problems: Problems) -> _Nodes | None:
    if recipe.graphs is INVALID or recipe.graphs.get(graph) is INVALID:
        return None
    if graph not in recipe.graphs:
        problems.add(path, unknown("graph", graph, recipe.graphs))
        return None
    nodes = recipe.graphs[graph].part.nodes
    return _DOCUMENTS if nodes == "documents" else (nodes, graph)


def _joined(
    branches: dict[str, BranchPlan], path: KeyPath, recipe: Recipe, problems: Problems
) -> _Nodes | None:
    yields = {
        name: _nodes(branch, (*path, "branches", name), recipe, problems)
        for name, branch in branches.items()
    }
    known = {name: nodes for name, nodes in yields.items() if nodes}
    if len(set(known.values())) > 1:
        found = "; ".join(f"{name} yields {_describe(nodes)}" for name, nodes in known.items())
        problems.add((*path, "branches"), f"must share one node set, but {found}. Add a readout.")
        return None
    return next(iter(known.values()), None)


def _describe(nodes: Any) -> str:
    return f"the {nodes[0]} of {nodes[1]!r}" if nodes[1] else nodes[0]
