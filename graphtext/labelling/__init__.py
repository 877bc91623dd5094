"""Between a user's table and a classifier."""

from graphtext.labelling.examples import (
    describe,
    point_out_rare_classes,
    read_examples,
    read_texts,
    refuse_lists,
)
from graphtext.labelling.prediction import added_columns, answers, score_examples

__all__ = [
    "added_columns",
    "answers",
    "describe",
    "point_out_rare_classes",
    "read_examples",
    "read_texts",
    "refuse_lists",
    "score_examples",
]
