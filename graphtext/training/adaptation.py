"""Adapt a linear head to the unlabelled texts."""

import torch
from torch import Tensor
from torch.nn import functional


def label_shift(labelled: Tensor, unlabelled: Tensor, rounds: int = 2) -> Tensor:
    """Offsets for the logits, by the first rounds of EM (Saerens, Latinne and Decaestecker, 2002).

    A few unlabelled texts say little about shares, so 50 texts' worth of no shift is mixed in.
    """
    before = labelled.softmax(dim=1).mean(dim=0)
    offsets = torch.zeros_like(before)
    for _ in range(rounds):
        counts = (unlabelled + offsets).softmax(dim=1).sum(dim=0) + 50 * before
        offsets = (counts / counts.sum() / before).log()
    return offsets


def self_train(
    weights: Tensor, curvature: Tensor, x: Tensor, targets: Tensor, worth: float
) -> Tensor:
    """Add rows x to a ridge fit with these weights and curvature, as `worth` rows in all.

    The scores keep their spread, since a model's own guesses are no reason for more confidence.
    """
    x = functional.pad(x.double(), (0, 1), value=1.0)
    weighted = x.T * min(worth / len(x), 0.1)
    errors = targets - x @ weights
    moved = weights + torch.linalg.solve(curvature + weighted @ x, weighted @ errors)
    before, after = ((x @ each).var(dim=1).mean().clamp(min=1e-12) for each in (weights, moved))
    return moved * (before / after).sqrt()
