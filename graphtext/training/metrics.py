"""Scores, as fractions."""

from collections.abc import Sequence

from pydantic import BaseModel
from sklearn.metrics import accuracy_score, precision_recall_fscore_support


class Scores(BaseModel):
    """Precision, recall and F1 are macro averages over the true and the predicted classes."""

    accuracy: float
    precision: float
    recall: float
    f1: float


def score(truth: Sequence[str], predicted: Sequence[str]) -> Scores:
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, predicted, average="macro", zero_division=0
    )
    accuracy = accuracy_score(truth, predicted)
    return Scores(accuracy=accuracy, precision=precision, recall=recall, f1=f1)
