"""Importance weighting: from the held-out texts to the unlabelled ones, which may be easier.

Labels are seldom a random sample. Those that `review` asks for are the hardest, so a plain score on
them falls while the model improves.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from graphtext.model.trust.calibration import Calibration
from graphtext.training.target import Target

FEWEST = 50
"""Unlabelled texts. Fewer say too little about how hard such texts are."""
BANDS = 4
SMOOTHING = 5
"""Added to each band's count of held-out texts, so that a lone one does not stand for a band."""


@dataclass(frozen=True)
class WeightedEstimate:
    accuracy: float | None
    """To be expected on texts like the unlabelled ones."""
    confusion: Tensor
    """[classes, classes]: column c is class c's mean probabilities, times its held-out texts."""

    @classmethod
    def of(
        cls,
        target: Target,
        labels: Tensor,
        held_out: Tensor,
        unlabelled: Tensor,
        calibration: Calibration,
    ) -> Self:
        """Estimate from logits. The accuracy is the mean confidence, plus its held-out error."""
        weights, accuracy = torch.ones(len(labels), dtype=torch.float64), None
        if len(unlabelled) >= FEWEST:
            ours = target.confidence(calibration(target, held_out.double()))
            theirs = target.confidence(calibration(target, unlabelled.double()))
            weights = importance_weights(ours, theirs)
            surplus = target.is_right(held_out, labels).double() - ours
            accuracy = (theirs.mean() + weights @ surplus / weights.sum()).clamp(0, 1).item()
        weights *= (labels.bincount() / labels.bincount(weights))[labels]
        chances = target.link(held_out) * weights[:, None].float()
        classes = held_out.shape[1]
        return cls(accuracy, torch.zeros(classes, classes).index_add(1, labels, chances.T))


def importance_weights(source: Tensor, target: Tensor) -> Tensor:
    """Weigh the source's values so that they fill the target's quartiles as the target's do."""
    edges = target.quantile(torch.arange(1, BANDS, dtype=target.dtype) / BANDS)
    bands = torch.bucketize(source, edges)
    wanted = torch.bucketize(target, edges).bincount(minlength=BANDS)
    return ((wanted + 1.0) / (bands.bincount(minlength=BANDS) + SMOOTHING)).to(source.dtype)[bands]
