"""What a model makes of some texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from graphtext.pipeline.evidence import Evidence
from graphtext.text import Document

STRANGER = 0.2
"""The share of a model's opinion that is kept for a text unlike any that it was trained on."""


@dataclass(frozen=True)
class Reading:
    """Each tensor has a row for each text, and is on the CPU."""

    logits: Tensor
    vectors: Tensor
    """At length 1."""
    familiar: Tensor
    probabilities: Tensor
    """Calibrated, and equal for a blank text."""

    @classmethod
    def of(
        cls,
        documents: Sequence[Document],
        logits: Tensor,
        vectors: Tensor,
        evidence: Evidence | None,
    ) -> Self:
        """A model of format 1 has no evidence, and predicts as it did when it was saved."""
        familiar, probabilities = torch.ones(len(logits), dtype=torch.bool), logits.softmax(dim=1)
        if evidence and documents:
            familiar = evidence.familiarity(vectors, documents)
            probabilities = evidence.calibration(logits)
        blank = torch.tensor([not each.text.strip() for each in documents], dtype=torch.bool)
        kept = torch.where(familiar, 1.0, STRANGER).masked_fill(blank, 0)[:, None]
        return cls(logits, vectors, familiar, kept * probabilities + (1 - kept) / logits.shape[1])
