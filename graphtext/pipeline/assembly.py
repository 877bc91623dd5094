"""Build the model that a recipe describes, over fitted builders."""

from collections.abc import Mapping

from graphtext.graphs import Builder
from graphtext.nn import Branch, Encoder, Head, Model
from graphtext.recipe import BranchPlan, Recipe, Spec


def assemble(recipe: Recipe, builders: Mapping[str, Builder], classes: int) -> Model:
    tree = _branch(recipe.model, builders, None, 0)
    return Model(tree, Head(tree.width, classes, recipe.head.dropout, recipe.head.scale))


def _branch(
    plan: BranchPlan, builders: Mapping[str, Builder], graph: str | None, width: int
) -> Branch:
    """`graph` and `width` describe what the parent hands down, then each step's output."""
    stem = fusion = encoder = readout = None
    if plan.graph:
        graph, width = plan.graph, builders[plan.graph].width
        if plan.stem:
            stem = _encoder(plan.stem, builders[graph], width)
            width = stem.width
    children = (plan.branches or {}).items()
    branches = {name: _branch(child, builders, graph, width) for name, child in children}
    if plan.fusion:
        first = next(iter(branches.values()))
        graph = None if first.readout else first.graph
        fusion = plan.fusion.build(in_widths=[branch.width for branch in branches.values()])
        width = fusion.width
    if plan.encoder:
        encoder = _encoder(plan.encoder, builders[graph] if graph else None, width)
        width = encoder.width
    if plan.readout:
        readout = plan.readout.build(in_width=width)
        width = readout.width
    return Branch(
        source=plan.graph,
        graph=graph,
        width=width,
        stem=stem,
        branches=branches,
        fusion=fusion,
        encoder=encoder,
        readout=readout,
    )


def _encoder(spec: Spec[Encoder], builder: Builder | None, width: int) -> Encoder:
    return spec.build(
        in_width=width,
        vocabulary_size=builder.vocabulary_size if builder else 0,
        edge_types=builder.edge_types if builder else [],
    )
