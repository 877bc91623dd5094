"""The classes' shares among many texts, corrected for the classifier's errors.

Held-out texts give C, the mean probabilities that each true class gets, so the texts' mean
probabilities are about C times the true shares. With few labels C is noisy, and solving for the
shares would magnify that. So the plain counts are corrected as in a Kalman filter: as far as the
noise in C allows, given how far a classifier this unsure is likely to be off.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from graphtext.core.errors import GraphtextError
from graphtext.model.trust.evidence import Evidence
from graphtext.training.target import Target

BIAS = 0.7
"""The deviation, in logits, of a model's unknown bias for or against a class."""
Z = 1.96


@dataclass(frozen=True)
class ClassShare:
    label: Any
    counted: float
    """The share of texts that have this label, or are predicted to."""
    estimate: float | None = None
    """None, like its interval, if the model's labelled texts cannot speak for the rest."""
    low: float | None = None
    high: float | None = None


class Tally:
    """Sums over the texts so far. Its size does not grow with them."""

    def __init__(self, target: Target, evidence: Evidence, doubt: str | None = None) -> None:
        evidence.require_held_out()
        self.doubt = doubt
        self._target, self._classes, self._evidence = target, target.classes, evidence
        self._known, self._predicted = torch.zeros(2, len(self._classes), dtype=torch.float64)
        self._products = self._known.outer(self._known)

    @property
    def labelled(self) -> int:
        return int(self._known.sum())

    @property
    def texts(self) -> int:
        return self.labelled + int(self._predicted.sum())

    def add(self, logits: Tensor) -> None:
        chances = self._target.link(logits.double())
        self._predicted += self._target.decide(logits).bincount(minlength=len(self._classes))
        self._products += chances.T @ chances

    def add_labelled(self, classes: Sequence[int]) -> None:
        """Count texts whose classes are known, and so need no correction."""
        numbers = torch.tensor(classes, dtype=torch.int64)
        self._known += numbers.bincount(minlength=len(self._classes))

    def shares(self) -> list[ClassShare]:
        if not self.texts:
            raise GraphtextError("There is no text to count.")
        counts = self._predicted.expand(4, -1)
        texts = self.texts - self.labelled
        if texts and self.doubt:
            counts = counts[:1]
        elif texts:
            estimate, margin = self._corrected(texts)
            low, high = (estimate - margin).clamp(min=0), (estimate + margin).clamp(max=1)
            counts = torch.stack([self._predicted, texts * estimate, texts * low, texts * high])
        return list(map(ClassShare, self._classes, *((self._known + counts) / self.texts).tolist()))

    def _corrected(self, texts: int) -> tuple[Tensor, Tensor]:
        """With P the prior's covariance and R that of C q, the gain is K = P C' (C P C' + R)^-1."""
        products = self._products / texts
        mean = products.sum(dim=1)
        slope = mean.diag() - products  # of the mean probabilities, by each class's logit
        # The model expects its corpus's mix of classes, so it understates any other mix.
        sample = self._target.link(self._evidence.sample.double())
        shift = ((mean + 1e-6) / (sample.mean(dim=0) + 1e-6)).log()
        start = self._predicted / texts + slope @ shift
        prior = slope * (BIAS**2 + shift.square()) @ slope
        confusion, noise = self._confusion(start, sample)
        spread = confusion @ prior @ confusion.T + noise + 1e-9 * torch.eye(len(mean))
        gain = torch.linalg.solve(spread, confusion @ prior).T
        estimate = (start + gain @ (mean - confusion @ start)).clamp(min=0)
        variance = (prior - gain @ confusion @ prior + slope / texts).diagonal()
        return estimate / estimate.sum(), Z * variance.clamp(min=0).sqrt()

    def _confusion(self, shares: Tensor, sample: Tensor) -> tuple[Tensor, Tensor]:
        """Give C, and R as if each column were a multinomial's, which bounds it from above."""
        sums = self._evidence.confusion.double()
        labels = sums.sum(dim=0)
        # A class with no held-out text has the column that the model's own probabilities imply.
        implied = sample.T @ (sample / sample.sum(dim=0).clamp(min=1e-12))
        smoothed = (sums + 1 / len(sums)) / (labels + 1)
        weights = shares.square() / labels.clamp(min=1)
        noise = (smoothed @ weights).diag() - (smoothed * weights) @ smoothed.T
        return torch.where(labels > 0, sums / labels, implied), noise
