"""Ridge regression on one-hot labels, with its leave-one-out predictions in closed form."""

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn import functional


class Ridge:
    """min |[x, 1] w - targets|^2 + penalty |w|^2. One decomposition serves every fit on x."""

    def __init__(self, x: Tensor) -> None:
        self._x = functional.pad(x.double(), (0, 1), value=1.0)
        self.gram = self._x.T @ self._x
        if len(x) <= x.shape[1]:
            self._values, vectors = torch.linalg.eigh(self._x @ self._x.T)
            self._left = vectors * self._values.clamp(min=0).sqrt()
        else:
            self._values, vectors = torch.linalg.eigh(self.gram)
            self._left = self._x @ vectors
        self._squares = self._left.square()

    def left_out_errors(self, targets: Tensor, penalty: float) -> Tensor:
        """Each row's target, less its prediction by a fit on all the other rows."""
        shrink = 1 / (self._values + penalty)
        return self._errors(targets, penalty) / (1 - self._squares @ shrink)[:, None]

    def weights(self, targets: Tensor, penalty: float) -> Tensor:
        """[width + 1, outputs], with the intercept last."""
        return self._x.T @ self._errors(targets, penalty) / penalty

    def _errors(self, targets: Tensor, penalty: float) -> Tensor:
        return targets - self._left @ (self._left.T @ targets / (self._values + penalty)[:, None])


def sharpness(scores: Tensor, labels: Tensor) -> float:
    """The factor that makes logits of the scores, by likelihood.

    Labels are smoothed by one example's worth, or a few that are all right would give certainty.
    """

    def loss(factor: float) -> float:
        smoothing = 1 / (len(labels) + 1)
        return functional.cross_entropy(factor * scores, labels, label_smoothing=smoothing).item()

    return float(
        minimize_scalar(loss, bounds=(0.5, 60), method="bounded", options={"xatol": 0.05}).x
    )
