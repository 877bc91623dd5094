"""One text's graphs, with the weight that the model gives each edge."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from graphtext.graphs import Batch
from graphtext.nn import Encoder
from graphtext.pipeline.pipeline import Pipeline
from graphtext.training import Inputs


@dataclass(frozen=True)
class EdgeSet:
    graph: str
    type: str
    nodes: list[str]
    edges: list[tuple[int, int, float]]
    """Source, target and weight."""
    learned: bool
    """If not, the weights are the graph's own."""


def edge_sets(pipeline: Pipeline, text: str) -> Iterator[EdgeSet]:
    """Of a corpus graph, the part among the text's own terms."""
    documents = list(pipeline.annotator.annotate([text], pipeline.needs))
    batches = Inputs(pipeline.builders, documents, pipeline.device).batch(np.arange(1))
    learned = _learned_weights(pipeline, batches)
    for name, batch in batches.items():
        builder, adjacency = pipeline.builders[name], batch.edges.adjacency
        if not (nodes := builder.node_names(documents[0])):
            continue
        places = torch.full([adjacency.rows], -1, device=pipeline.device)
        places[batch.membership.indices] = torch.arange(len(nodes), device=pipeline.device)
        sources, targets = places[adjacency.indices], places[adjacency.row_indices]
        weights = learned.get(id(batch), adjacency.values)
        for number, kind in enumerate(builder.edge_types):
            kept = (sources >= 0) & (targets >= 0) & (batch.edges.types == number)
            ends = zip(*(each[kept].tolist() for each in (sources, targets, weights)), strict=True)
            yield EdgeSet(name, kind, nodes, list(ends), id(batch) in learned)


@torch.no_grad()
def _learned_weights(pipeline: Pipeline, batches: dict[str, Batch]) -> dict[int, Tensor]:
    """By the id of the batch."""
    found: dict[int, Tensor] = {}

    def record(encoder: Encoder, arguments: tuple[Tensor, Batch]) -> None:
        if (weights := encoder.weights_to_draw(*arguments)) is not None:
            found.setdefault(id(arguments[1]), weights)

    with ExitStack() as hooks:
        for module in pipeline.model.eval().modules():
            if isinstance(module, Encoder):
                hooks.enter_context(module.register_forward_pre_hook(record))
        pipeline.model(batches)
    return found
