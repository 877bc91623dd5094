"""Ridge regression on one-hot labels, with its leave-one-out predictions in closed form."""

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn import functional

from graphtext.training.target import Target


class Ridge:
    """min |[x, 1] w - targets|^2 + penalty |w|^2. One decomposition serves every fit on x."""

    def __init__(self, x: Tensor) -> None:
        ones = with_ones(x)
        if len(x) <= x.shape[1]:
            self._values, vectors = torch.linalg.eigh(ones @ ones.T)
            self._left = vectors * self._values.clamp(min=0).sqrt()
        else:
            self._values, vectors = torch.linalg.eigh(ones.T @ ones)
            self._left = ones @ vectors
        self._squares = self._left.square()

    def left_out_errors(self, targets: Tensor, penalty: float) -> Tensor:
        """Give each row's target, less its prediction by a fit on all the other rows."""
        shrink = 1 / (self._values + penalty)
        errors = targets - self._left @ (self._left.T @ targets * shrink[:, None])
        return errors / (1 - self._squares @ shrink)[:, None]


def with_ones(x: Tensor) -> Tensor:
    """Add a column for the intercept, in float64."""
    return functional.pad(x.double(), (0, 1), value=1.0)


def solve(hessian: Tensor, right: Tensor) -> Tensor:
    """Solve a linear system whose matrix is positive definite."""
    return torch.cholesky_solve(right, torch.linalg.cholesky(hessian))


def name_prior(x: Tensor, names: Tensor) -> Tensor:
    """Give weights, [width + 1, classes], that point at the classes' names."""
    # Names are all short phrases, so only their differences tell the classes apart.
    prior = functional.normalize(names - names.mean(dim=0), eps=1e-3).T.double()
    length = (x.double() @ prior).norm(dim=1).square().mean().sqrt().clamp(min=1e-3)
    return functional.pad(prior / length, (0, 0, 0, 1))


def inverse_temperature(target: Target, scores: Tensor, labels: Tensor) -> float:
    """Fit the factor that makes logits of the scores, by likelihood.

    Labels are smoothed by one example's worth, or a few that are all right would give certainty.
    """

    def loss(factor: float) -> float:
        smoothing = 1 / (len(labels) + 1)
        return target.losses(factor * scores, labels, smoothing).mean().item()

    return float(
        minimize_scalar(loss, bounds=(0.5, 60), method="bounded", options={"xatol": 0.05}).x
    )
