"""Adapt a linear head to the unlabelled texts."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from graphtext.training.ridge import solve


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


@dataclass
class Adaptation:
    x: Tensor
    """The unlabelled vectors, in float64, each with a 1 at its end."""
    shift: bool
    worth: float
    """How many labels the head's guesses for them count as, in all."""

    def __call__(
        self, weights: Tensor, curvature: Tensor, factor: float, held_out: Tensor
    ) -> Tensor:
        """Weights that give logits, from a ridge fit whose scores become logits by `factor`."""
        logits = factor * (self.x @ weights)
        offsets = label_shift(held_out, logits) * self.shift
        if len(self.x) and self.worth:
            weights = self._self_train(weights, curvature, (2 * (logits + offsets)).softmax(dim=1))
        return factor * weights + functional.pad(offsets[None], (0, 0, len(weights) - 1, 0))

    def _self_train(self, weights: Tensor, curvature: Tensor, guesses: Tensor) -> Tensor:
        """The scores keep their spread: a model's own guesses are no reason for more confidence."""
        scores = self.x @ weights
        pull = self._weight * (self.x.T @ (guesses - scores))
        moved = weights + solve(curvature + self._gram, pull)
        before, after = (
            each.var(dim=1).mean().clamp(min=1e-12) for each in (scores, self.x @ moved)
        )
        return moved * (before / after).sqrt()

    @property
    def _weight(self) -> float:
        return min(self.worth / len(self.x), 0.1)

    @cached_property
    def _gram(self) -> Tensor:
        return self._weight * self.x.T @ self.x
