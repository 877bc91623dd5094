"""Compile a kernel, and share a graph's rows among torch's threads."""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.ops.sparse import Sparse

# Reordering and fusing let loops vectorise. The other fast-math flags would hide NaN and infinity.
kernel = numba.njit(parallel=True, fastmath={"reassoc", "contract"}, cache=True, nogil=True)


def launch(
    function: Any, matrix: Sparse, *tensors: Tensor, cuts: NDArray[np.int64] | None = None
) -> None:
    """Give each thread a run of rows with an equal share of the work, since degrees are skewed.

    A run starts and ends at one of `cuts`, which by default are all the rows.
    """
    threads = torch.get_num_threads()
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    if torch.get_num_threads() != threads:  # Numba's start-up resets the OpenMP pool they share.
        torch.set_num_threads(threads)
    cuts = np.arange(matrix.rows + 1) if cuts is None else cuts
    work = matrix.indptr.numpy()[cuts] + cuts
    shares = cuts[np.searchsorted(work, np.linspace(0, work[-1], threads + 1))]
    arrays = (matrix.indptr, matrix.indices, *tensors)
    function(shares, *(array.detach().contiguous().numpy() for array in arrays))
