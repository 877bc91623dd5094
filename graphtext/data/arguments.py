"""Texts and labels as programs pass them: lists, arrays or columns, with gaps."""

from collections.abc import Iterable, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd

from graphtext.data.dataset import Example
from graphtext.errors import GraphtextError

MAX_CLASSES = 1000


def paired(texts: Iterable[Any], labels: Iterable[Any]) -> tuple[list[str], list[Any]]:
    """A missing text is empty, and a missing label is None."""
    texts, labels = strings(texts), [_label(label) for label in _column(labels)]
    if len(texts) != len(labels):
        raise GraphtextError(f"There are {len(texts):,} texts but {len(labels):,} labels.")
    return texts, labels


def _column(values: Iterable[Any]) -> Iterable[Any]:
    if isinstance(values, str) or getattr(values, "ndim", 1) != 1:
        raise GraphtextError("Pass a list, even for one text, or one column of a table.")
    return values


def strings(texts: Iterable[Any]) -> list[str]:
    values = [
        text if isinstance(text, str) or not _missing(text) else "" for text in _column(texts)
    ]
    for text in values:
        if not isinstance(text, str):
            raise GraphtextError(f"A text must be a string, not {text!r:.60}.")
    return [text.encode(errors="replace").decode() for text in values]  # Half an emoji is no text.


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if _missing(label) or (isinstance(label, str) and not label.strip()):
        return None
    if not isinstance(label, str | int | float):
        raise GraphtextError(f"Each text takes one label, a string or a number, not {label!r:.60}.")
    return label


def check_classes(examples: Sequence[Example]) -> None:
    classes = {example.label for example in examples}
    if len({isinstance(label, str) for label in classes}) > 1:
        raise GraphtextError("The labels mix strings and numbers. Make them all one or the other.")
    if len(classes) < 2:
        found = f"all labelled texts are {min(classes)!r}" if classes else "no text has a label"
        raise GraphtextError(f"Training needs two classes, and {found}.")
    limit_classes(classes)


def limit_classes(classes: Sized) -> None:
    if len(classes) > MAX_CLASSES:
        raise GraphtextError(
            f"There are {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Are these the labels?"
        )
