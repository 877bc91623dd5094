"""Each op in plain DGL: the definition that the kernels are checked against."""

from torch import Tensor

from graphtext._dgl import dgl
from graphtext.ops.sparse import Sparse


def spmm(matrix: Sparse, x: Tensor) -> Tensor:
    graph = dgl.heterograph(
        {("source", "to", "target"): (matrix.indices, matrix.row_indices)},
        {"source": matrix.columns, "target": matrix.rows},
    )
    return dgl.ops.u_mul_e_sum(graph, x, matrix.values[:, None])
