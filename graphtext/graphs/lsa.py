"""Latent semantic analysis."""

from typing import Any

import numpy as np

from graphtext.text.vectors import Matrix, centre_of, standardise


def weigh(counts: Any, idf: Matrix) -> Any:
    """Sublinear TF-IDF with rows of length 1, from sparse [texts, terms] counts."""
    weights = counts.copy()
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights


def decompose(weights: Any, width: int, iterations: int) -> tuple[Matrix, Matrix]:
    """The leading singular values, [width], and right singular vectors, [terms, width].

    A corpus too small to fill the width leaves zeros.
    """
    from sklearn.utils.extmath import randomized_svd  # It is slow to import, and only fits need it.

    strengths, directions = np.zeros(width, "f4"), np.zeros((weights.shape[1], width), "f4")
    if rank := min(width, *weights.shape):
        _, values, vectors = randomized_svd(weights, rank, n_iter=iterations, random_state=0)
        strengths[:rank], directions[:, :rank] = values, vectors.T * (values > 1e-4)
    return strengths, directions


def lsa_vectors(counts: Any, idf: Matrix, width: int) -> Matrix:
    """Word vectors from the corpus itself: [terms, width], centred and of length 1."""
    strengths, directions = decompose(weigh(counts, idf), width, iterations=4)
    return standardise(directions * strengths, centre_of(directions * strengths))
