"""Scores, as fractions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support


class Scores(BaseModel):
    """Precision, recall and F1 are macro averages over the true and the predicted classes."""

    accuracy: float
    precision: float
    recall: float
    f1: float


class ClassScores(BaseModel):
    label: str
    texts: int
    precision: float
    recall: float
    f1: float


class Evaluation(BaseModel):
    scores: Scores
    majority_accuracy: float
    """The accuracy of giving every text the commonest class among them."""
    classes: list[ClassScores]
    confusion: list[list[int]]
    """Counts, with true classes as rows."""


def score(truth: Sequence[Any], predicted: Sequence[Any]) -> Scores:
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, predicted, average="macro", zero_division=0
    )
    accuracy = accuracy_score(truth, predicted)
    return Scores(accuracy=accuracy, precision=precision, recall=recall, f1=f1)


def evaluate_counts(confusion: Any, classes: Sequence[Any]) -> Evaluation:
    """From a confusion matrix."""
    cells = np.repeat(np.arange(np.size(confusion)), np.ravel(confusion))
    truth, predicted = np.divmod(cells, len(classes))
    return evaluate(truth.tolist(), predicted.tolist(), classes)


def evaluate(truth: Sequence[int], predicted: Sequence[int], classes: Sequence[Any]) -> Evaluation:
    """`truth` and `predicted` are positions in `classes`."""
    every = range(len(classes))
    columns = precision_recall_fscore_support(truth, predicted, labels=every, zero_division=0)
    return Evaluation(
        scores=score(truth, predicted),
        majority_accuracy=max(Counter(truth).values()) / len(truth),
        classes=[
            ClassScores(label=str(label), texts=texts, precision=precision, recall=recall, f1=f1)
            for label, precision, recall, f1, texts in zip(classes, *columns, strict=True)
        ],
        confusion=confusion_matrix(truth, predicted, labels=every).tolist(),
    )
