"""Selective prediction: from which confidence rows may be accepted, for each accuracy."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from graphtext.core.errors import GraphtextError

STEPS = 1000
ACCURACIES = torch.arange(STEPS + 1, dtype=torch.float64) / STEPS
WORTHWHILE = 0.1
"""The share of rows that an accuracy must accept, to be named as one that can be reached."""


@dataclass(frozen=True)
class Thresholds:
    confidences: Tensor
    """The least to accept for each of ACCURACIES, or infinity if that is out of reach."""

    @classmethod
    def of(cls, ranked: Tensor, lower_bounds: Tensor) -> Self:
        """`ranked` are falling confidences, each with a bound on the accuracy down to it."""
        best_from_here = lower_bounds.flip(0).cummax(dim=0).values
        accepted = len(ranked) - torch.searchsorted(best_from_here, ACCURACIES)
        return cls(torch.cat([ranked.new_tensor([math.inf]), ranked])[accepted])

    @classmethod
    def accepting_nothing(cls) -> Self:
        return cls(torch.full_like(ACCURACIES, math.inf))

    def __call__(self, accuracy: float) -> float:
        if not 0 < accuracy < 1:
            raise GraphtextError(f"The accuracy must be a fraction, such as 0.9, not {accuracy}.")
        return self.confidences[math.ceil(round(accuracy * STEPS, 6))].item()

    def best(self, confidences: Tensor) -> tuple[float, float]:
        """Give the highest whole percentage that accepts enough of some rows, and their share."""
        whole = slice(None, None, STEPS // 100)
        shares = (confidences >= self.confidences[whole, None]).double().mean(dim=1)
        place = max(0, int((shares >= WORTHWHILE).sum()) - 1)
        return ACCURACIES[whole][place].item(), shares[place].item()
