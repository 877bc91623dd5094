"""What a trained model says about itself. docs/results.md describes each field."""

from pydantic import BaseModel

from graphtext.training.metrics import Evaluation


class Data(BaseModel):
    source: str | None = None
    text_columns: list[str] = []
    label_column: str | None = None
    labelled: dict[str, int]
    unlabelled: int


class Card(BaseModel):
    graphtext: str
    language: str
    data: Data
    estimated_by: str
    estimate: Evaluation
    learned: dict[str, float]
    resources: dict[str, str]
