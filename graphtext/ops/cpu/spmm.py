"""The sparse product. A thread owns whole rows, so results do not depend on the thread count."""

from typing import Any

import numba
from torch import Tensor

from graphtext.ops.cpu.launch import kernel, launch
from graphtext.ops.sparse import Sparse


def spmm(matrix: Sparse, x: Tensor) -> Tensor:
    """matrix @ x"""
    out = x.new_empty(matrix.rows, x.shape[1])
    launch(_spmm, matrix, matrix.values.to(x.dtype), x, out)
    return out


def sddmm(matrix: Sparse, left: Tensor, right: Tensor) -> Tensor:
    """left_i . right_j, for each entry (i, j) of the matrix."""
    out = left.new_empty(len(matrix.indices))
    launch(_sddmm, matrix, left, right, out)
    return out


@kernel
def _spmm(shares: Any, indptr: Any, indices: Any, values: Any, x: Any, out: Any) -> None:
    for thread in numba.prange(len(shares) - 1):
        for i in range(shares[thread], shares[thread + 1]):
            total, end = out[i], indptr[i + 1]
            total[:] = 0
            rest = end - (end - indptr[i]) % 4
            for e in range(indptr[i], rest, 4):  # Four rows at once overlap their cache misses.
                a, b, c, d = x[indices[e]], x[indices[e + 1]], x[indices[e + 2]], x[indices[e + 3]]
                p, q, r, s = values[e], values[e + 1], values[e + 2], values[e + 3]
                for k in range(len(total)):
                    total[k] += p * a[k] + q * b[k] + r * c[k] + s * d[k]
            for e in range(rest, end):
                a, p = x[indices[e]], values[e]
                for k in range(len(total)):
                    total[k] += p * a[k]


@kernel
def _sddmm(shares: Any, indptr: Any, indices: Any, left: Any, right: Any, out: Any) -> None:
    for thread in numba.prange(len(shares) - 1):
        for i in range(shares[thread], shares[thread + 1]):
            target = left[i]
            for e in range(indptr[i], indptr[i + 1]):
                source, total = right[indices[e]], out.dtype.type(0)
                for k in range(len(target)):
                    total += target[k] * source[k]
                out[e] = total
