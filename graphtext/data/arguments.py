"""Texts and labels as programs pass them: lists, arrays or columns, with gaps."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from graphtext.core.errors import GraphtextError


def paired(texts: Iterable[Any], labels: Iterable[Any]) -> tuple[list[str], list[Any]]:
    """List texts and their labels. A missing text is empty, and a missing label is None."""
    texts, labels = strings(texts), [_label(label) for label in _column(labels)]
    if len(texts) != len(labels):
        raise GraphtextError(f"There are {len(texts):,} texts but {len(labels):,} labels.")
    return texts, labels


def strings(texts: Iterable[Any]) -> list[str]:
    """List texts. A missing one is empty."""
    values = ["" if _is_missing(text) else text for text in _column(texts)]
    for text in values:
        if not isinstance(text, str):
            raise GraphtextError(f"A text must be a string, not {text!r:.60}.")
    return values


def _column(values: Any) -> Iterable[Any]:
    shape = getattr(values, "shape", [None])
    if len(shape) == 2 and shape[1] == 1:
        return np.asarray(values, object)[:, 0]
    if values is None or isinstance(values, str) or len(shape) != 1:
        raise GraphtextError("Pass a list, even for one text, or one column of a table.")
    return values


def _is_missing(value: Any) -> bool:
    return not isinstance(value, str) and pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if isinstance(label, float) and abs(label) < 1e6 and float(np.float32(label)) == label:
        label = float(str(np.float32(label)))  # A float32 column's 1.1 is not quite 1.1.
    if _is_missing(label) or (isinstance(label, str) and not label.strip()):
        return None
    if not isinstance(label, str | int | float):
        raise GraphtextError(f"Each text takes one label, a string or a number, not {label!r:.60}.")
    return label
