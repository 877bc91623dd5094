"""The classes' shares among many texts, corrected for the classifier's errors.

Held-out texts give C, the mean probabilities that each true class gets, so the texts' mean
probabilities are about C times the true shares. With few labels C is noisy, and solving for the
shares would magnify that. So the plain counts are corrected as in a Kalman filter: as far as the
noise in C allows, given how far a classifier this unsure is likely to be off.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from graphtext.errors import GraphtextError
from graphtext.pipeline import Pipeline

BIAS = 0.7
"""The deviation, in logits, of a model's unknown leaning for or against a class."""
Z = 1.96


@dataclass(frozen=True)
class Share:
    label: Any
    counted: float
    """The share of texts that are given this label."""
    estimate: float
    low: float
    high: float


class Tally:
    """Sums over the texts so far. Its size does not grow with them."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._classes, self._evidence = pipeline.classes, pipeline.require_evidence()
        self._counts = torch.zeros(len(self._classes), dtype=torch.float64)
        self._products = self._counts.outer(self._counts)

    @property
    def texts(self) -> int:
        return int(self._counts.sum())

    def add(self, logits: Tensor) -> None:
        chances = logits.double().softmax(dim=1)
        self._counts += logits.argmax(dim=1).bincount(minlength=len(self._classes))
        self._products += chances.T @ chances

    def shares(self) -> list[Share]:
        """With P the counts' covariance and R that of C q, the gain is K = P C' (C P C' + R)^-1."""
        if not self.texts:
            raise GraphtextError("There is no text to count.")
        counted, products = self._counts / self.texts, self._products / self.texts
        mean = products.sum(dim=1)
        slope = mean.diag() - products  # of the mean probabilities, by each class's logit
        prior = BIAS**2 * slope @ slope
        confusion, noise = self._confusion(mean)
        spread = confusion @ prior @ confusion.T + noise + 1e-9 * torch.eye(len(mean))
        gain = torch.linalg.solve(spread, confusion @ prior).T
        estimate = (counted + gain @ (mean - confusion @ counted)).clamp(min=0)
        estimate /= estimate.sum()
        variance = (prior - gain @ confusion @ prior + slope / self.texts).diagonal()
        margin = Z * variance.clamp(min=0).sqrt()
        low, high = (estimate - margin).clamp(min=0), (estimate + margin).clamp(max=1)
        return list(
            map(Share, self._classes, *torch.stack([counted, estimate, low, high]).tolist())
        )

    def _confusion(self, shares: Tensor) -> tuple[Tensor, Tensor]:
        """C and R. Each class's spread comes from the sample, with probabilities for labels."""
        sums, sample = self._evidence.confusion.double(), self._evidence.sample.double().softmax(1)
        labels = sums.sum(dim=0)
        members = sample / sample.sum(dim=0).clamp(min=1e-12)
        expected = sample.T @ members
        weights = shares.square() / labels.clamp(min=1)
        noise = (sample.T * (members @ weights)) @ sample - (expected * weights) @ expected.T
        return torch.where(labels > 0, sums / labels, expected), noise
