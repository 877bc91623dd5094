"""Exact nearest neighbours by cosine, in memory that is linear in the number of vectors."""

import numpy as np
import torch
from numpy.typing import NDArray

from graphtext.text.vectors import Matrix, unit_rows

_BLOCK = 1 << 23  # similarities held at once


def nearest(vectors: Matrix, k: int, among: int | None = None) -> tuple[Matrix, NDArray[np.int64]]:
    """The cosines and row numbers of each row's k nearest other rows, both [rows, at most k].

    With `among`, only that many leading rows can be neighbours.
    """
    queries = torch.from_numpy(unit_rows(vectors))
    keys = queries[:among]
    k = max(0, min(k, len(keys) - 1))
    cosines, rows = torch.empty(len(queries), k), torch.empty(len(queries), k, dtype=torch.int64)
    step = max(1, _BLOCK // max(1, len(keys)))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        similarity = queries[block] @ keys.T
        similarity.diagonal(start).fill_(-torch.inf)
        cosines[block], rows[block] = similarity.topk(k)
    return cosines.numpy(), rows.numpy()
