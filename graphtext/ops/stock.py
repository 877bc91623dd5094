"""Each op in plain torch: a rival to time, and a reference on a host that has no DGL."""

import torch
from torch import Tensor

from graphtext.ops.multigraph import Multigraph
from graphtext.ops.sparse import Sparse


def spmm(matrix: Sparse, x: Tensor) -> Tensor:
    messages = matrix.values[:, None].to(x.dtype) * x.index_select(0, matrix.indices)
    return x.new_zeros(matrix.rows, x.shape[1]).index_add(0, matrix.row_indices, messages)


def gated_message(
    graph: Multigraph, h: Tensor, alpha: Tensor, beta: Tensor, gamma: Tensor
) -> Tensor:
    rows = graph.adjacency.row_indices
    target, source = h.index_select(0, rows), h.index_select(0, graph.adjacency.indices)
    gates = torch.sigmoid((target * source) @ alpha - beta * (target - source).abs().mean(dim=1))
    weights = gamma.index_select(0, graph.types) / graph.degrees * gates
    return torch.zeros_like(h).index_add(0, rows, weights[:, None] * source)
