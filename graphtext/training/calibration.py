"""Confidences that are as often right as they say."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor

from graphtext.training.solver import HeldOut


@dataclass(frozen=True)
class Calibration:
    """p = (1 - doubt) softmax(sharpness logits) + doubt / classes. The order of classes stays."""

    sharpness: float = 1.0
    doubt: float = 0.0
    """Some labels are surprises however plain the text, and no temperature can express that."""

    @classmethod
    def fit(cls, held_out: HeldOut) -> Self:
        """By the likelihood that the first choice is right or wrong, under weak priors."""
        logits = held_out.logits.double()
        right = logits.argmax(dim=1) == held_out.labels

        def at(point: Any) -> Any:
            return cls(float(np.exp(point[0])), float(expit(point[1])))

        def surprise(point: Any) -> float:
            confidence = at(point)(logits).amax(dim=1)
            prior = 2 * point[0] ** 2 + (point[1] + 3) ** 2 / 4
            return prior - torch.where(right, confidence, 1 - confidence).log().sum().item()

        simplex = [[0, -3], [-0.3, -3], [0, -2]]
        options = {"xatol": 0.01, "fatol": 0.01, "initial_simplex": simplex}
        return at(minimize(surprise, simplex[0], method="Nelder-Mead", options=options).x)

    def __call__(self, logits: Tensor) -> Tensor:
        chances = (self.sharpness * logits).softmax(dim=1)
        return (1 - self.doubt) * chances + self.doubt / logits.shape[1]
