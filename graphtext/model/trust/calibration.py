"""Temperature scaling, so that confidences are as often right as they say."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from graphtext.training import HeldOut
from graphtext.training.target import Target


@dataclass(frozen=True)
class Calibration:
    """p = (1 - u) softmax(logits / temperature) + u / classes. The order of classes stays."""

    inverse_temperature: float = 1.0
    uniform_share: float = 0.0
    """u. Some labels are surprises however plain the text, and no temperature can express that."""

    @classmethod
    def fit(cls, target: Target, held_out: HeldOut) -> Self:
        """Maximise the likelihood that each decision is right or wrong, under weak priors."""
        from scipy.optimize import minimize
        from scipy.special import expit

        logits = held_out.logits.double()
        right = target.is_right(logits, held_out.labels)

        def at(point: Any) -> Any:
            return cls(float(np.exp(point[0])), float(expit(point[1])))

        def loss(point: Any) -> float:
            confidence = target.confidence(at(point)(target, logits))
            prior = 2 * point[0] ** 2 + (point[1] + 3) ** 2 / 4
            return prior - torch.where(right, confidence, 1 - confidence).log().sum().item()

        simplex = [[0, -3], [-0.3, -3], [0, -2]]
        options = {"xatol": 0.01, "fatol": 0.01, "initial_simplex": simplex}
        return at(minimize(loss, simplex[0], method="Nelder-Mead", options=options).x)

    def __call__(self, target: Target, logits: Tensor) -> Tensor:
        return towards_uniform(target.link(self.inverse_temperature * logits), self.uniform_share)


def towards_uniform(probabilities: Tensor, share: float | Tensor) -> Tensor:
    return (1 - share) * probabilities + share / probabilities.shape[1]
