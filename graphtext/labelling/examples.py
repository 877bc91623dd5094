"""The texts and labels in a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.tables import Row, Table, computed, label_column, text_columns, text_of
from graphtext.tables.cells import as_text, folded

_LIST = re.compile(r"\[.*,.*\]|.*__label__.*__label__.*", re.DOTALL)


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[str | None]
    """None where a row has no label."""
    text_columns: list[str]
    """Their names, if the file gives them any."""


def read_examples(
    table: Table, text: Sequence[str], label: str | None, trained_on: Sequence[str] = ()
) -> Examples:
    columns = text_columns(table, text, trained_on)
    labels_at = label_column(table, label, columns)
    describe(table, columns, labels_at)
    texts, typed, orphans = [], [], 0
    first_rows: dict[str, int] = {}
    for row in table.rows():
        words, name = text_of(table, row, columns), _label(table, row, labels_at)
        if words.strip():
            texts.append(words)
            typed.append(name)
            first_rows.setdefault(name, row.number)
        elif name:
            orphans += 1
    if orphans:
        progress.note(f"Left out {orphans:,} rows that have a label but no text")
    _refuse_lists(table, first_rows)
    spellings = _merge(typed)
    names = [table.columns[n] for n in columns] if table.named else []
    return Examples(texts, [spellings.get(name) for name in typed], names)


def read_texts(table: Table, trained_on: Sequence[str]) -> list[str]:
    columns = text_columns(table, (), trained_on)
    describe(table, columns)
    return [text_of(table, row, columns) for row in table.rows()]


def describe(table: Table, texts: Sequence[int], labels: int | None = None) -> None:
    """Say how the file was understood, so that a wrong guess does not pass unseen."""
    found = [f"texts from {' and '.join(repr(table.keys[n]) for n in texts)}"]
    found += [] if labels is None else [f"labels from {table.keys[labels]!r}"]
    progress.note(f"{table.name}: {', '.join([*table.remarks, *found])}")


def _label(table: Table, row: Row, column: int) -> str:
    cell = computed(table, row, column)
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    if cell and isinstance(cell, list | dict):
        raise _several(table, row.number, as_text(cell))
    return as_text(cell)


def _refuse_lists(table: Table, first_rows: dict[str, int]) -> None:
    """A class may have a comma in its name, so a label is a list only if its parts are classes."""
    classes = set(map(folded, first_rows))
    for label, number in first_rows.items():
        strong, weak = (
            [folded(part) in classes for part in re.split(separators, label) if part.strip()]
            for separators in (r"[;|\n]", r"[,/+]")
        )
        if (
            _LIST.fullmatch(label.strip())
            or (len(strong) > 1 and any(strong))
            or (len(weak) > 1 and all(weak))
        ):
            raise _several(table, number, label)


def _several(table: Table, number: int, label: str) -> GraphtextError:
    return GraphtextError(
        f"Row {number} of {table.name} has several labels: {label[:80]}. graphtext gives each text "
        "one. Keep the main one, or give the combination a name of its own."
    )


def _merge(typed: Sequence[str]) -> dict[str, str]:
    """Each label's class. Labels that differ only in case or spaces take the commonest spelling."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for label in filter(None, typed):
        groups[folded(label)][label] += 1
    classes: dict[str, str] = {}
    for counts in groups.values():
        name = counts.most_common(1)[0][0].strip()
        classes |= dict.fromkeys(counts, name)
        if len(counts) > 1:
            progress.note(f"Merged the labels {', '.join(map(repr, counts))} as {name!r}")
    return classes
