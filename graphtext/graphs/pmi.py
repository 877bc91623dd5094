"""Pointwise mutual information over sliding windows (MISL, Eq. 1 and 3)."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import scipy.sparse

_CHUNK = 1 << 19  # windows counted at once


def positive_pmi(sequences: Sequence[Sequence[int]], size: int, window: int) -> Any:
    """A_ij = max(0, log(p(i, j) / (p(i) p(j)))) for i != j, as a sparse [size, size] matrix.

    p is the share of windows that hold a term, or both terms. A sequence that is shorter than
    `window` is one window.
    """
    together, windows = cooccurrences(sequences, size, window)
    alone, pairs = together.diagonal().astype(np.float64), together.tocoo()
    pmi = np.log(pairs.data * windows / (alone[pairs.row] * alone[pairs.col]))
    kept = (pmi > 0) & (pairs.row != pairs.col)
    return scipy.sparse.csr_array((pmi[kept], (pairs.row[kept], pairs.col[kept])), (size, size))


def pmi_between(sources: Any, targets: Any) -> Any:
    """Give positive PMI over whole texts, [sources, targets], from two [texts, terms] matrices.

    A pair that shares only one text is left out, since PMI overrates rare pairs.
    """
    left, right = ((each != 0).astype(np.int64) for each in (sources, targets))
    pairs = (left.T @ right).tocoo()
    expected = left.sum(axis=0)[pairs.row] * right.sum(axis=0)[pairs.col] / left.shape[0]
    pmi = np.log(pairs.data / expected)
    kept = (pmi > 0) & (pairs.data > 1)
    return scipy.sparse.csr_array((pmi[kept], (pairs.row[kept], pairs.col[kept])), pairs.shape)


def cooccurrences(sequences: Sequence[Sequence[int]], size: int, window: int) -> tuple[Any, int]:
    """Sparse [size, size] counts of the windows that hold both terms, and the number of windows."""
    together, windows = scipy.sparse.csr_array((size, size), dtype=np.int64), 0
    for incidence in _windows(sequences, size, window):
        together += incidence.T @ incidence
        windows += incidence.shape[0]
    return together, windows


def _windows(sequences: Sequence[Sequence[int]], size: int, window: int) -> Iterator[Any]:
    """Chunks of a [windows, size] matrix with a one where a window holds a term."""
    terms = np.fromiter(chain.from_iterable(sequences), np.int64)
    lengths = np.array([len(sequence) for sequence in sequences], np.int64)
    ends = np.repeat(lengths.cumsum(), lengths)  # for each position, where its sequence ends
    widths = np.repeat(np.minimum(lengths, window), lengths)
    starts = np.flatnonzero(np.arange(len(terms)) + widths <= ends)
    for first in range(0, len(starts), _CHUNK):
        chunk = starts[first : first + _CHUNK]
        rows, offsets = np.nonzero(np.arange(widths.max()) < widths[chunk, None])
        entries = np.ones(len(rows), bool), (rows, terms[chunk[rows] + offsets])
        yield scipy.sparse.csr_array(entries, shape=(len(chunk), size)).astype(np.int64)
