"""The texts and labels in a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.pipeline.card import Data
from graphtext.tables import (
    ColumnUnclearError,
    Options,
    Row,
    Table,
    computed,
    label_column,
    open_table,
    text_columns,
    text_of,
)
from graphtext.tables.cells import as_text, folded

_LIST = re.compile(r"\[(.*,.*|\s*|\s*['\"].*)\]|.*__label__.*__label__.*", re.DOTALL)


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: list[str | None]
    """None where a row has no label."""
    rows: list[int]
    """Their numbers in the file."""
    first_rows: dict[str, int]
    """Where each class is first seen."""
    text_columns: list[str]
    """Their names, if the file gives them any."""
    label_column: str | None


@contextmanager
def open_examples(
    file: Path,
    options: Options,
    text: Sequence[str],
    label: str | None,
    seen: Data | None = None,
    earlier: Data | None = None,
) -> Iterator[tuple[Table, Examples]]:
    """Columns that the user has not named are those that a model has `seen`, or are found.

    If that leaves them unclear, those of an `earlier` model are tried.
    """

    def find(table: Table, model: Data | None) -> tuple[list[int], int]:
        texts = text_columns(table, text, model.text_columns if model else ())
        return texts, label_column(table, label, texts, model.label_column if model else None)

    names = [*(text or (seen.text_columns if seen else ())), *filter(None, [label])]
    with open_table(file, replace(options, names=names)) as table:
        try:
            columns = find(table, seen)
        except ColumnUnclearError:
            if earlier is None:
                raise
            columns = find(table, earlier)
        yield table, read_examples(table, *columns)


@contextmanager
def open_texts(
    file: Path, options: Options, text: Sequence[str], seen: Sequence[str]
) -> Iterator[tuple[Table, list[int]]]:
    """The table and its columns of texts: those named, or those that a model has `seen`."""
    with open_table(file, replace(options, names=text or seen)) as table:
        columns = text_columns(table, text, seen)
        describe(table, columns)
        yield table, columns


def read_examples(table: Table, columns: Sequence[int], labels_at: int) -> Examples:
    describe(table, columns, labels_at)
    texts, typed, numbers, orphans = [], [], [], 0
    for row in table.rows():
        words, name = text_of(table, row, columns), label_of(table, row, labels_at)
        if words:
            texts.append(words)
            typed.append(name)
            numbers.append(row.number)
        elif name:
            orphans += 1
    if orphans:
        progress.note(f"Left out {orphans:,} rows that have a label but no text")
    labels = list(map(_merge(typed).get, typed))
    first_rows = {label: n for label, n in zip(labels[::-1], numbers[::-1], strict=True) if label}
    *text_names, label_name = (
        table.columns[n] if table.named else "" for n in (*columns, labels_at)
    )
    text_names = text_names if all(text_names) else []
    return Examples(texts, labels, numbers, first_rows, text_names, label_name or None)


def refuse_lists(table: Table, examples: Examples) -> None:
    """A class may have a comma in its name, so a label is a list only if its parts are classes."""

    def parts(label: str, separators: str) -> set[str]:
        return set(map(folded, re.split(separators, label))) - {""}

    classes = set(map(folded, examples.first_rows))
    uses = Counter(part for label in classes for part in parts(label, r"[;|]"))
    for label, number in sorted(examples.first_rows.items(), key=lambda pair: pair[1]):
        listed, joined = parts(label, r"[;|,\n]"), parts(label, r"[/+]")
        if (
            _LIST.fullmatch(label)
            or (len(listed) > 1 and any(part in classes or uses[part] > 1 for part in listed))
            or (len(joined) > 1 and joined <= classes)
        ):
            raise _several(table, number, label, " If this is one class, add --labels-as-typed.")


def point_out_rare_classes(examples: Examples) -> None:
    """They are often a slip of the keyboard, or a row of totals."""
    counts = Counter(examples.labels)
    if rare := [
        f"{c!r} (row {n})" for c, n in sorted(examples.first_rows.items()) if counts[c] == 1
    ]:
        progress.note(f"These classes have only one row, so check them: {', '.join(rare[:20])}")


def read_texts(path: Path, trained_on: Sequence[str]) -> list[str]:
    """From a second file, to which the command's options do not apply."""
    try:
        with open_texts(path, Options(), (), trained_on) as (table, columns):
            return [text_of(table, row, columns) for row in table.rows()]
    except GraphtextError as error:
        if " --" not in str(error):
            raise
        raise GraphtextError(
            f"{error}\nThat option does not reach --unlabelled: save those texts alone, "
            "in a column named text."
        ) from error


def describe(table: Table, texts: Sequence[int], labels: int | None = None) -> None:
    """Say how the file was understood, so that a wrong guess does not pass unseen."""
    found = [f"texts from {' and '.join(repr(table.keys[n]) for n in texts)}"]
    found += [] if labels is None else [f"labels from {table.keys[labels]!r}"]
    progress.note(f"{table.name}: {', '.join([*table.remarks, *found])}")


def label_of(table: Table, row: Row, column: int) -> str:
    cell = computed(table, row, column)
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    if cell and isinstance(cell, list | dict):
        raise _several(table, row.number, as_text(cell))
    return as_text(cell)


def class_finder(classes: Sequence[str]) -> Callable[[str], int | None]:
    """From a label to its class's number: by its name or, failing that, by its folded name."""
    places = {name: n for names in (map(folded, classes), classes) for n, name in enumerate(names)}
    return lambda label: places[label] if label in places else places.get(folded(label))


def _several(table: Table, number: int, label: str, advice: str = "") -> GraphtextError:
    return GraphtextError(
        f"Row {number} of {table.name} has several labels: {label[:80]}. graphtext gives each text "
        f"one. Keep the main one, or give the combination a name of its own.{advice}"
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
