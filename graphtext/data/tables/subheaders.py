"""Recognise the further header rows that survey tools put under the first."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from graphtext.data.tables.cells import Profile, as_text, folded
from graphtext.data.tables.table import Row

MOST = 2

_SURVEY_MARK = re.compile(r'\{"importid":.*\}|open-ended response')  # Qualtrics, SurveyMonkey
_QUESTION_ID = re.compile(r"[qv]\d+([._]\w+)*")
_DIGIT = re.compile(r"\d")


def subheaders_in(header: Row, below: Sequence[Row]) -> Sequence[Row]:
    """Give the first of the rows below a header, as far as they describe columns, not texts."""
    for count in range(min(MOST, len(below) - 1), 0, -1):
        row, rest = below[count - 1], below[count:]
        if is_surveys(header, row, rest) or _names_an_identifier(row, rest):
            return below[:count]
    return []


def is_surveys(header: Row, row: Row, rest: Sequence[Row]) -> bool:
    """Say whether a row has a survey tool's mark, spells out a question, or repeats a name."""
    for name, cell, values in _columns(header, row, rest):
        if _SURVEY_MARK.fullmatch(cell):
            return True
        if not cell or cell in values:
            continue
        asks = sum(value.endswith("?") for value in values) < 0.02 * len(values)
        if (
            _QUESTION_ID.fullmatch(name)
            and cell.endswith("?")
            and asks
            and _has_no_class(row, rest)
        ):
            return True
        if re.sub(r"[\W_]", "", cell) == re.sub(r"[\W_]", "", name) != "":
            return _has_no_class(row, rest)
    return False


def _names_an_identifier(row: Row, rest: Sequence[Row]) -> bool:
    """Say whether the row has words where the first column has ids or dates, and no number."""
    if len(rest) < 3 or len(row.cells) < 2:
        return False
    first = [as_text(each.cells[0]) if each.cells else "" for each in rest]
    is_identifier = all(_DIGIT.search(cell) and len(cell.split()) <= 3 for cell in first)
    numeric = [cell for _, cell, values in _columns(row, row, rest) if Profile(values).numeric]
    in_words = not any(map(_DIGIT.search, [as_text(row.cells[0]), *numeric]))
    is_named = folded(row.cells[0]) not in ("", "na", "n/a", "nan", "none", "null", "?", "-")
    return is_identifier and in_words and is_named and _has_no_class(row, rest)


def _has_no_class(row: Row, rest: Sequence[Row]) -> bool:
    """A row of data would share a value with the rows below, in a column whose values repeat."""
    columns = _columns(row, row, rest)
    return not any(cell in values and Profile(values).categorical for _, cell, values in columns)


def _columns(header: Row, row: Row, rest: Sequence[Row]) -> list[tuple[str, str, list[str]]]:
    """Give each column's name, its cell in the row, and its values below, all folded."""
    return [
        (folded(name), folded(cell), Profile.of(values).values)
        for name, cell, *values in zip_longest(*(each.cells for each in (header, row, *rest[:200])))
    ]
