"""Each op in plain DGL: the definition that the kernels are checked against."""

import torch
from torch import Tensor

from graphtext.core.dgl import import_dgl
from graphtext.ops.multigraph import Multigraph
from graphtext.ops.sparse import Sparse

dgl = import_dgl()


def spmm(matrix: Sparse, x: Tensor) -> Tensor:
    graph = dgl.heterograph(
        {("source", "to", "target"): (matrix.indices, matrix.row_indices)},
        {"source": matrix.columns, "target": matrix.rows},
    )
    return dgl.ops.u_mul_e_sum(graph, x, matrix.values[:, None])


def gated_message(
    graph: Multigraph, h: Tensor, alpha: Tensor, beta: Tensor, gamma: Tensor
) -> Tensor:
    total = torch.zeros_like(h)
    for number, scale in enumerate(gamma):
        chosen = graph.types == number
        pairs = graph.adjacency.indices[chosen], graph.adjacency.row_indices[chosen]
        edges = dgl.graph(pairs, num_nodes=len(h))
        similarity = dgl.ops.u_mul_v(edges, h, h) @ alpha
        distance = dgl.ops.u_sub_v(edges, h, h).abs().mean(dim=1)
        gates = torch.sigmoid(similarity - beta * distance)
        total = total + scale * dgl.ops.u_mul_e_mean(edges, h, gates[:, None])
    return total
