"""The kernels in stock torch, for devices other than the CPU."""

from torch import Tensor
from torch.nn import functional

from graphtext.ops.sparse import Sparse


def spmm(matrix: Sparse, x: Tensor) -> Tensor:
    """matrix @ x"""
    return functional.embedding_bag(
        matrix.indices,
        x,
        matrix.indptr,
        mode="sum",
        per_sample_weights=matrix.values.to(x.dtype),
        include_last_offset=True,
    )


def sddmm(matrix: Sparse, left: Tensor, right: Tensor) -> Tensor:
    """left_i . right_j, for each entry (i, j) of the matrix."""
    return (left[matrix.row_indices] * right[matrix.indices]).sum(dim=1)
