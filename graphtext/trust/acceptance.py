"""Which predictions to review, so that the rest reach a chosen accuracy."""

import math

import torch

from graphtext.errors import GraphtextError
from graphtext.pipeline import Pipeline
from graphtext.pipeline.reading import Reading

UNSURE, UNFAMILIAR = "unsure", "unfamiliar"

CAUTION = 1.5
"""Standard errors of margin, for a calibration that rests on few labels."""


def threshold_for(pipeline: Pipeline, accuracy: float) -> float:
    """The least confidence to accept. It is at most `accuracy`, at which a text needs no others.

    Texts like the training corpus's that reach it have a mean confidence of `accuracy`, plus a
    margin that shrinks as held-out labels grow in number.
    """
    if not 0 < accuracy < 1:
        raise GraphtextError(f"The accuracy must be a fraction, such as 0.9, not {accuracy}.")
    evidence = pipeline.require_evidence()
    ranked = evidence.calibration(evidence.sample).amax(dim=1).double().sort(descending=True).values
    margin = CAUTION * math.sqrt(accuracy * (1 - accuracy) / evidence.confusion.sum().item())
    enough = ranked[ranked.cumsum(dim=0) / torch.arange(1, len(ranked) + 1) >= accuracy + margin]
    return min([accuracy, *enough[-1:].tolist()])


def reasons_to_review(reading: Reading, threshold: float) -> list[str | None]:
    sure = (reading.probabilities.amax(dim=1) >= threshold).tolist()
    return [
        UNFAMILIAR if not familiar else None if enough else UNSURE
        for familiar, enough in zip(reading.familiar.tolist(), sure, strict=True)
    ]
