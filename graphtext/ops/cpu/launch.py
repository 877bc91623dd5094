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
inline = numba.njit(forceinline=True, **_OPTIONS)


def run(function: Any, *tensors: Tensor) -> None:
    """Call a kernel on as many threads as torch has."""
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    if torch.get_num_threads() != threads:  # Numba's start-up resets the OpenMP pool they share.
        torch.set_num_threads(threads)
    function(*(tensor.detach().contiguous().numpy() for tensor in tensors))


def launch(
    function: Any, matrix: Sparse, *tensors: Tensor, cuts: NDArray[np.int64] | None = None
) -> None:
    """Give each thread a run of rows with an equal share of the work, since degrees are skewed.

    A run starts and ends at one of `cuts`, which by default are all the rows.
    """
    cuts = np.arange(matrix.rows + 1) if cuts is None else cuts
    work = matrix.indptr.numpy()[cuts] + cuts
    shares = cuts[np.searchsorted(work, np.linspace(0, work[-1], torch.get_num_threads() + 1))]
    run(function, torch.from_numpy(shares), matrix.indptr, matrix.indices, *tensors)
