"""The sparse product. A thread owns whole rows, so results do not depend on the thread count."""

from typing import Any

import numba
import numpy as np
from torch import Tensor

from graphtext.ops.cpu.compiling import Kernel
from graphtext.ops.cpu.launch import entries, launch
from graphtext.ops.cpu.rows import load, store, zeros_like
from graphtext.ops.sparse import Sparse


def spmm(matrix: Sparse, x: Tensor) -> Tensor:
    """matrix @ x"""
    out = x.new_empty(matrix.rows, x.shape[1])
    launch(_spmm, matrix, matrix.values.to(x.dtype), x.shape[1], x.reshape(-1), out.view(-1))
    return out


def sddmm(matrix: Sparse, left: Tensor, right: Tensor) -> Tensor:
    """left_i . right_j, for each entry (i, j) of the matrix."""
    out = left.new_empty(len(matrix.indices))
    launch(_sddmm, matrix, left, right, out)
    return out


@Kernel
def _spmm(shares, indptr, indices, values, width, x, out):  # type: ignore[no-untyped-def]
    """A row is summed in registers, in slices of 128 columns, then of 16, then one by one."""
    wide, narrow = width - width % 128, width - width % 16
    for thread in numba.prange(len(shares) - 1):
        for i in range(shares[thread], shares[thread + 1]):
            for k in range(0, wide, 128):
                many = zeros_like(load(out, i * width, 128))
                for e in entries(indptr, i):
                    many = many + values[e] * load(x, indices[e] * width + k, 128)
                store(out, i * width + k, many)
            for k in range(wide, narrow, 16):
                few = zeros_like(load(out, i * width, 16))
                for e in entries(indptr, i):
                    few = few + values[e] * load(x, indices[e] * width + k, 16)
                store(out, i * width + k, few)
            for k in range(narrow, width):
                one = out.dtype.type(0)
                for e in entries(indptr, i):
                    one += values[e] * x[np.uint64(indices[e] * width + k)]
                out[i * width + k] = one


@Kernel
def _sddmm(shares: Any, indptr: Any, indices: Any, left: Any, right: Any, out: Any) -> None:
    for thread in numba.prange(len(shares) - 1):
        for i in range(shares[thread], shares[thread + 1]):
            target = left[i]
            for e in range(indptr[i], indptr[i + 1]):
                source, total = right[indices[e]], out.dtype.type(0)
                for k in range(len(target)):
                    total += target[k] * source[k]
                out[e] = total
