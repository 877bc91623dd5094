"""Word vectors from the corpus itself, by latent semantic analysis."""

from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from graphtext.text.vectors import Matrix, centre_of, standardise


def lsa_vectors(counts: Any, idf: Matrix, width: int) -> Matrix:
    """[terms, width], from sparse [texts, terms] counts, centred and of length 1.

    They are the right singular vectors of the sublinear TF-IDF matrix. A corpus too small to fill
    the width leaves zeros.
    """
    vectors = np.zeros((counts.shape[1], width), np.float32)
    if rank := min(width, *counts.shape):
        weights = counts.copy()
        weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
        _, strengths, directions = randomized_svd(
            normalize(weights), rank, n_iter=4, random_state=0
        )
        vectors[:, :rank] = directions.T * strengths
    return standardise(vectors, centre_of(vectors))
