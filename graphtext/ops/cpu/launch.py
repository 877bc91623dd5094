"""Run a kernel, and share a graph's rows among torch's threads."""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.ops.cpu.compiling import Kernel, compiled, inline
from graphtext.ops.sparse import Sparse
from graphtext.ops.threads import exclusive, was_forked


def run(kernel: Kernel, *arguments: Any) -> None:
    """Call a kernel on as many threads as torch has, with tensors as contiguous arrays."""
    arrays = [x.contiguous().numpy(force=True) if isinstance(x, Tensor) else x for x in arguments]
    if was_forked():  # Numba would abort the process.
        kernel.serial(*arrays)
        return
    with exclusive():
        threads = torch.get_num_threads()
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
        if torch.get_num_threads() != threads:  # Numba's start-up resets the pool that they share.
            torch.set_num_threads(threads)
        kernel.threaded(*arrays)


def launch(
    kernel: Kernel, matrix: Sparse, *arguments: Any, cuts: NDArray[np.int64] | None = None
) -> None:
    """Give each thread a run of rows with an equal share of the work, since degrees are skewed.

    A run starts and ends at one of `cuts`, which by default are all the rows.
    """
    indptr = matrix.indptr.numpy()
    shares = _shares(indptr, cuts, torch.get_num_threads())
    run(kernel, shares, indptr, matrix.indices, *arguments)


@inline
def entries(indptr: Any, i: int) -> Any:
    """Give row i's entries. Unsigned, they need no check for negative numbers."""
    return range(np.uint64(indptr[i]), np.uint64(indptr[i + 1]))


@compiled
def _shares(indptr: Any, cuts: Any, threads: int) -> Any:
    rows = len(indptr) - 1
    shares, thread = np.full(threads + 1, rows), 0
    for row in np.arange(rows) if cuts is None else cuts:
        while thread < threads and (indptr[row] + row) * threads >= (indptr[-1] + rows) * thread:
            shares[thread] = row
            thread += 1
    return shares
