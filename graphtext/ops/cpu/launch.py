"""Compile a kernel, and share a graph's rows among torch's threads."""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.ops.sparse import Sparse

# Reordering and fusing let loops vectorise. The other fast-math flags would hide NaN and infinity.
_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
kernel = numba.njit(parallel=True, cache=True, nogil=True, **_OPTIONS)
# Without reference counts, an array costs nothing to pass.
inline = numba.njit(forceinline=True, _nrt=False, **_OPTIONS)


def run(function: Any, *arguments: Any) -> None:
    """Call a kernel on as many threads as torch has, with tensors as contiguous arrays."""
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    if torch.get_num_threads() != threads:  # Numba's start-up resets the OpenMP pool they share.
        torch.set_num_threads(threads)
    function(*(x.contiguous().numpy(force=True) if isinstance(x, Tensor) else x for x in arguments))


def launch(
    function: Any, matrix: Sparse, *arguments: Any, cuts: NDArray[np.int64] | None = None
) -> None:
    """Give each thread a run of rows with an equal share of the work, since degrees are skewed.

    A run starts and ends at one of `cuts`, which by default are all the rows.
    """
    indptr = matrix.indptr.numpy()
    run(
        function, _shares(indptr, cuts, torch.get_num_threads()), indptr, matrix.indices, *arguments
    )


@inline
def entries(indptr: Any, i: int) -> Any:
    """Row i's. They are unsigned, so that indexing needs no check for negative numbers."""
    return range(np.uint64(indptr[i]), np.uint64(indptr[i + 1]))


@numba.njit(cache=True)
def _shares(indptr: Any, cuts: Any, threads: int) -> Any:
    rows = len(indptr) - 1
    shares, thread = np.full(threads + 1, rows), 0
    for row in np.arange(rows) if cuts is None else cuts:
        while thread < threads and (indptr[row] + row) * threads >= (indptr[-1] + rows) * thread:
            shares[thread] = row
            thread += 1
    return shares
