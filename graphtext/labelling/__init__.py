"""Between a user's table and a classifier."""

from graphtext.labelling.examples import Examples, describe, read_examples, read_texts
from graphtext.labelling.prediction import added_columns, answers, score_examples

__all__ = [
    "Examples",
    "added_columns",
    "answers",
    "describe",
    "read_examples",
    "read_texts",
    "score_examples",
]
