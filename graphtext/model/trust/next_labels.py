"""The texts most worth labelling: those whose labels would most narrow a linear head's doubts."""

import torch
from torch import Tensor

from graphtext.training.ridge import with_ones

PENALTY = 1.0


def most_informative(labelled: Tensor, candidates: Tensor, doubts: Tensor, count: int) -> list[int]:
    """Greedy variance reduction for Bayesian ridge regression. Each pick maximises

    sum_j doubt_j cov(i, j)^2 / (var(i) + penalty),

    so it is central among uncertain texts. Its label is then taken as known, which leaves little
    to gain from texts like it, so the picks are varied.
    """
    x = with_ones(labelled)
    factor = torch.linalg.cholesky(x.T @ x / PENALTY + torch.eye(x.shape[1]))
    z = torch.linalg.solve_triangular(factor, with_ones(candidates).T, upper=False).T.float()
    gains = (z @ (z.T @ (doubts[:, None] * z)) * z).sum(dim=1)  # cov(i, j) = z_i . z_j
    variances, picks = z.square().sum(dim=1), list[int]()
    known = z.new_zeros(min(count, len(z)), z.shape[1])  # The directions that picks have settled.

    def remaining(direction: Tensor) -> Tensor:
        return direction - known.T @ (known @ direction)

    for number in range(len(known)):
        scores = gains / (variances + PENALTY)
        scores[picks] = -torch.inf
        picks.append(int(scores.argmax()))
        direction = remaining(z[picks[-1]]) / (variances[picks[-1]] + PENALTY).sqrt()
        settled = z @ direction
        weighted = doubts * settled
        gains += settled * (settled * (weighted @ settled) - 2 * (z @ remaining(weighted @ z)))
        variances -= settled.square()
        known[number] = direction
    return picks
