"""A column of labels as people type and export it: its gaps, its spellings and its lists."""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from graphtext.core.errors import GraphtextError
from graphtext.data.labels import (
    ClassFinder,
    class_key,
    limit_classes,
    merge_spellings,
    placeholders,
    visible,
    without,
)
from graphtext.data.tables.cells import as_text
from graphtext.data.tables.columns import computed
from graphtext.data.tables.table import Row, Table

_NOT_AVAILABLE = {"na", "n/a", "n.a.", "n.a", "n / a"}
_LIST = re.compile(
    r"\[\s*\{.*|c?\(['\x22].*,.*\)|\[.*,.*\]|\{.*[:,].*\}|.*__label__.*__label__.*|.*\S#[^\W\d].*|\d+(#\d+)+",
    re.DOTALL,
)
_EXPORTED = re.compile(r"""\[\s*(["'\d{].*)?\]|\{\s*["']choices["'].*\}""", re.DOTALL)
_AS_TYPED = " If this is one class, add --labels-as-typed."


@dataclass(frozen=True)
class LabelRules:
    """What is known of a column's labels."""

    missing: Collection[str] = ()
    """Values that mean no label."""
    as_typed: bool = False
    """Whether every other value is a class, even `?`, `NA` or `a; b`."""
    classes: Sequence[Any] = ()
    """Those of a model, which are classes whatever they look like."""

    def unlabelled(self, labels: Collection[str]) -> set[str]:
        """Pick out the values that mean no label."""
        stated, find = set(map(class_key, self.missing)), ClassFinder(self.classes)
        guessed = set() if self.as_typed else placeholders([*labels, *self.classes])
        return {
            label
            for label in labels
            if class_key(label) in stated or (label in guessed and find(label) is None)
        }


def label_in(table: Table, row: Row, column: int, rules: LabelRules) -> str:
    """Read one cell's label, which is empty if it has none. An export's list of one is that one."""
    cell = computed(table, row, column)
    if isinstance(cell, str) and not rules.as_typed and cell not in rules.classes:
        cell = _parsed(cell)
    while isinstance(cell, list | dict) and len(cell) == 1:
        if isinstance(cell, dict) and "choices" not in cell:  # Label Studio's key
            break
        cell = cell["choices"] if isinstance(cell, dict) else cell[0]
    if isinstance(cell, list | dict):
        if cell:
            raise _several(table, row.number, as_text(cell))
        return ""
    return as_text(cell) if visible(as_text(cell)) else ""


def classes_of(
    table: Table, typed: Sequence[str], rows: Sequence[int], rules: LabelRules
) -> list[str | None]:
    """Give each typed label its class, or None. Refuses labels that could mean something else."""
    distinct = set(typed) - {""}
    labels = without([label or None for label in typed], rules.unlabelled(distinct))
    labels = merge_spellings(labels)
    first_rows: dict[str, int] = {}
    for label, row in zip(labels, rows, strict=True):
        if label is not None:
            first_rows.setdefault(label, row)
    limit_classes(first_rows)
    find = ClassFinder(rules.classes)
    new = {label: row for label, row in first_rows.items() if find(label) is None}
    if not rules.as_typed:
        _refuse_lists(table, new, [*first_rows, *rules.classes])
        if "" not in typed:
            _refuse_not_available(table, new)
    return labels


def _parsed(cell: str) -> Any:
    """Parse a list as JSON or as pandas writes it. Any other text stays as it is."""
    if len(cell) > 10_000 or not _EXPORTED.fullmatch(cell.strip()):
        return cell
    try:
        parsed = json.loads(cell, parse_float=str)
    except (ValueError, RecursionError):
        try:
            # NumPy parts its items by spaces, and Python would join such strings into one.
            parsed = ast.literal_eval(re.sub(r"'\s+'", "', '", cell.strip()))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return cell
    return parsed if isinstance(parsed, list | dict) else cell


def _refuse_lists(table: Table, first_rows: dict[str, int], classes: Sequence[Any]) -> None:
    """A class may have a comma in its name, so such a label is a list only if a part is a class."""

    def parts(label: str, separators: str) -> set[str]:
        return set(map(class_key, re.split(separators, label))) - {""}

    keys = set(map(class_key, classes))
    uses = Counter(part for label in keys for part in parts(label, r"[;|]"))
    for label, number in first_rows.items():
        listed, joined = parts(label, r"[;|,\n#]"), parts(label, r"[/+]")
        if (
            _LIST.fullmatch(label[:1000])
            or (len(listed) > 1 and any(part in keys or uses[part] > 1 for part in listed))
            or (len(joined) > 1 and joined <= keys)
        ):
            raise _several(table, number, label, _AS_TYPED)


def _refuse_not_available(table: Table, first_rows: dict[str, int]) -> None:
    """In a column without blanks, `NA` may be a class, or the way in which blanks were written."""
    # Python writes a blank as None, which stands out among classes in lower case.
    others_are_lower = all(label == label.lower() for label in first_rows if label != "None")
    for label, number in first_rows.items():
        if class_key(label) in _NOT_AVAILABLE or (label == "None" and others_are_lower):
            raise GraphtextError(
                f"Row {number} of {table.name} has the label {label!r}, and no label is blank, so "
                f"it may mean either no label or a class. Add --missing {label!r} if those rows "
                "are unlabelled, or --labels-as-typed if it is a class."
            )


def _several(table: Table, number: int, label: str, advice: str = "") -> GraphtextError:
    return GraphtextError(
        f"Row {number} of {table.name} has several labels: {label[:80]}. graphtext gives each text "
        f"one. Keep the main one, or give the combination a name of its own.{advice}"
    )
