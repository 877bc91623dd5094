"""Between a user's table and a classifier."""

from graphtext.labelling.counting import tally
from graphtext.labelling.examples import (
    open_examples,
    open_texts,
    point_out_rare_classes,
    read_texts,
    refuse_lists,
)
from graphtext.labelling.many import label_files, outputs
from graphtext.labelling.prediction import Request, label_file
from graphtext.labelling.reviewing import write_review
from graphtext.labelling.scoring import score_examples

__all__ = [
    "Request",
    "label_file",
    "label_files",
    "open_examples",
    "open_texts",
    "outputs",
    "point_out_rare_classes",
    "read_texts",
    "refuse_lists",
    "score_examples",
    "tally",
    "write_review",
]
