"""Make DGL heterographs that carry their nodes' names and features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from graphtext.core.dgl import import_dgl

Relation = tuple[str, str, str]
"""The sources' node type, the edges' type, and the targets' node type."""

NO_EDGES = "none"
"""The type of the empty relation in a graph that has no other, since DGL needs one."""


@dataclass(frozen=True)
class TypedNodes:
    """The nodes of one type."""

    names: Sequence[str]
    features: Tensor
    """[nodes, width]"""


@dataclass(frozen=True)
class TypedEdges:
    """The edges of one relation. Their ends are numbered within their node types."""

    sources: Tensor
    targets: Tensor
    weights: Tensor

    @classmethod
    def none(cls) -> "TypedEdges":
        ends = torch.empty(0, dtype=torch.int64)
        return cls(ends, ends, torch.empty(0))


def heterograph(nodes: Mapping[str, TypedNodes], edges: Mapping[Relation, TypedEdges]) -> Any:
    """Make a graph whose nodes have `feat` and whose edges have `weight`, on the CPU.

    DGL stores only tensors, so the nodes' names are in the attribute `names`, by node type.
    """
    first = next(iter(nodes))
    edges = edges or {(first, NO_EDGES, first): TypedEdges.none()}
    graph = import_dgl().heterograph(
        {relation: (each.sources.cpu(), each.targets.cpu()) for relation, each in edges.items()},
        {node_type: len(each.features) for node_type, each in nodes.items()},
    )
    for node_type, typed in nodes.items():
        graph.nodes[node_type].data["feat"] = typed.features.detach().cpu()
    for relation, each in edges.items():
        graph.edges[relation].data["weight"] = each.weights.cpu()
    graph.names = {node_type: list(each.names) for node_type, each in nodes.items()}
    return graph
