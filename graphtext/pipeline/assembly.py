"""Build the model that a recipe describes, over fitted builders."""

from collections.abc import Mapping

from graphtext.graphs import Builder
from graphtext.nn import Branch, Head, Model
from graphtext.recipe import BranchPlan, Recipe


def assemble(recipe: Recipe, builders: Mapping[str, Builder], classes: int) -> Model:
    tree = _branch(recipe.model, builders)
    return Model(tree, Head(tree.width, classes, recipe.head.dropout, recipe.head.scale))


def _branch(plan: BranchPlan, builders: Mapping[str, Builder]) -> Branch:
    branches = [_branch(child, builders) for child in (plan.branches or {}).values()]
    fusion = encoder = readout = None
    if plan.fusion:
        graph = None if branches[0].readout else branches[0].graph
        fusion = plan.fusion.build(in_widths=[branch.width for branch in branches])
        width = fusion.width
    else:
        assert plan.graph
        graph, width = plan.graph, builders[plan.graph].width
    if plan.encoder:
        vocabulary_size = builders[graph].vocabulary_size if graph else 0
        encoder = plan.encoder.build(in_width=width, vocabulary_size=vocabulary_size)
        width = encoder.width
    if plan.readout:
        readout = plan.readout.build(in_width=width)
        width = readout.width
    return Branch(graph, branches, fusion, encoder, readout, width)
