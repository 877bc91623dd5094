"""Term counts and their inverse document frequencies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse

from graphtext.text.vectors import Matrix


def idf(frequencies: Sequence[int], texts: int) -> Matrix:
    """[terms + 1], smoothed. The last is for a term outside the vocabulary, as if in one text."""
    return (np.log((1 + texts) / (1 + np.array([*frequencies, 1]))) + 1).astype(np.float32)


def term_counts(texts: Sequence[Sequence[str]], names: Sequence[str]) -> Any:
    """Sparse [texts, names]. Every term must be one of the names."""
    index = {name: column for column, name in enumerate(names)}
    columns = np.fromiter((index[term] for terms in texts for term in terms), np.int64)
    rows = np.repeat(np.arange(len(texts)), [len(terms) for terms in texts])
    ones = np.ones(len(columns), np.float32)
    return scipy.sparse.csr_array((ones, (rows, columns)), shape=(len(texts), len(names)))
