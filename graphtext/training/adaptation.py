"""Adapt a linear head to the unlabelled texts."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from graphtext.training.ridge import solve
from graphtext.training.target import Target


def label_shift(target: Target, labelled: Tensor, unlabelled: Tensor, rounds: int = 2) -> Tensor:
    """Offsets for the logits, by the first rounds of EM (Saerens, Latinne and Decaestecker, 2002).

    A few unlabelled texts say little about shares, so 50 texts' worth of no shift is mixed in.
    """
    before = target.link(labelled).mean(dim=0)
    offsets = torch.zeros_like(before)
    for _ in range(rounds):
        counts = target.link(unlabelled + offsets).sum(dim=0) + 50 * before
        offsets = (counts / counts.sum() / before).log()
    return offsets


@dataclass
class Adaptation:
    """Corrects a ridge fit for label shift, and refits it once with pseudo-labels."""

    target: Target
    x: Tensor
    """The unlabelled vectors, in float64, each with a 1 at its end."""
    shift: bool
    pseudo_label_weight: float
    """Of all the pseudo-labels together, in labels."""

    def __call__(self, weights: Tensor, hessian: Tensor, factor: float, held_out: Tensor) -> Tensor:
        """Weights that give logits, from a ridge fit whose scores become logits by `factor`."""
        logits = factor * (self.x @ weights)
        offsets = label_shift(self.target, held_out, logits) * self.shift
        if len(self.x) and self.pseudo_label_weight:
            weights = self._self_train(weights, hessian, self.target.link(2 * (logits + offsets)))
        return factor * weights + functional.pad(offsets[None], (0, 0, len(weights) - 1, 0))

    def _self_train(self, weights: Tensor, hessian: Tensor, pseudo_labels: Tensor) -> Tensor:
        """The scores keep their spread: a model's own guesses are no reason for more confidence."""
        scores = self.x @ weights
        pull = self._weight * (self.x.T @ (pseudo_labels - scores))
        moved = weights + solve(hessian + self._gram, pull)
        before, after = (
            each.var(dim=1).mean().clamp(min=1e-12) for each in (scores, self.x @ moved)
        )
        return moved * (before / after).sqrt()

    @property
    def _weight(self) -> float:
        return min(self.pseudo_label_weight / len(self.x), 0.1)

    @cached_property
    def _gram(self) -> Tensor:
        return self._weight * self.x.T @ self.x
