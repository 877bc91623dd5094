"""Importance weighting: from the held-out texts to the unlabelled ones, which may be easier."""

import torch
from torch import Tensor
from torch.nn import functional

from graphtext.model.trust.estimate import CalibrationSet, Estimate
from graphtext.training.target import Target

BANDS = 4
SMOOTHING = 5
"""Added to each band's count of held-out texts, so that a lone one does not stand for a band."""


def soft_confusion(
    target: Target, held_out: CalibrationSet, unlabelled: Tensor, estimate: Estimate
) -> Tensor:
    """Give [classes, classes]: column c is class c's mean probabilities, times its texts.

    A label that is probably wrong is shared among the classes that its text may have.
    """
    logits, noise = held_out.logits + held_out.shift, estimate.label_noise
    chances = estimate.calibration(target, logits)
    typed = target.indicators(held_out.labels)
    likelihoods = (1 - noise) * typed + noise * (1 - typed) / (len(target.classes) - 1)
    members = held_out.weights[:, None] * functional.normalize(chances * likelihoods, p=1)
    wanted = target.confidence(estimate.calibration(target, unlabelled))
    weighted = members * importance_weights(target.confidence(chances), wanted)[:, None]
    weighted *= members.sum(dim=0) / weighted.sum(dim=0).clamp(min=1e-12)
    return (target.link(logits).T @ weighted).float()


def importance_weights(source: Tensor, target: Tensor) -> Tensor:
    """Weigh the source's values so that they fill the target's quartiles as the target's do."""
    edges = target.quantile(torch.arange(1, BANDS, dtype=target.dtype) / BANDS)
    bands = torch.bucketize(source, edges)
    wanted = torch.bucketize(target, edges).bincount(minlength=BANDS)
    return ((wanted + 1.0) / (bands.bincount(minlength=BANDS) + SMOOTHING)).to(source.dtype)[bands]
