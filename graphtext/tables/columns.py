"""Find the column of texts and the column of labels, or say why that is ambiguous."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from graphtext.errors import GraphtextError
from graphtext.tables.cells import LABEL_NAMES, TEXT_NAMES, Profile, Uncomputed, as_text, folded
from graphtext.tables.table import Row, Table

_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!"}  # a spreadsheet's
_OUR_OWN = re.compile(
    r"(predicted|confidence|needs_review|key_words|similar_rows|review_action|review_rank"
    r"|suggested_label)(_v?\d+)*"
)


class ColumnUnclearError(GraphtextError):
    """The user has named no column, and the table does not show which is meant."""


def text_columns(table: Table, asked: Sequence[str], trained_on: Sequence[str] = ()) -> list[int]:
    """`trained_on` are the columns that a model learned from. If one is here, all must be."""
    if not asked and columns_named(table, set(map(folded, trained_on))):
        asked = trained_on
    if asked:
        return [named_column(table, name, "--text") for name in asked]
    if exact := columns_named(table, {"text"}):
        return [_only(table, exact, "texts", "--text")]
    profiles = _profiles(table)
    wordy = [n for n, p in profiles.items() if p.words and 2 * len(p.values) >= len(table.sample)]
    varied = [n for n in wordy if not profiles[n].categorical]
    prose = [n for n in varied if profiles[n].words >= 2.5]
    named = [n for n in columns_named(table, TEXT_NAMES) if n in profiles]
    return [_only(table, sorted({*prose, *named}) or varied or wordy, "texts", "--text")]


def label_column(
    table: Table, asked: str | None, texts: Sequence[int], trained_on: str | None = None
) -> int:
    if not asked and trained_on and columns_named(table, {folded(trained_on)}):
        asked = trained_on
    if asked:
        if (column := named_column(table, asked, "--label")) in texts:
            raise GraphtextError(f"The column {asked!r} cannot hold both the texts and the labels.")
        return column
    if exact := [n for n in columns_named(table, {"label", "labels"}) if n not in texts]:
        return _only(table, exact, "labels", "--label")
    rows = [row for row in table.rows() if text_of(table, row, texts)]
    profiles = {n: profile for n, profile in _profiles(table, rows).items() if n not in texts}
    # A column of short values that is only partly filled in may be the user's own labelling.
    partial = {n for n, p in profiles.items() if len(p.values) < 0.95 * len(rows) and p.words <= 4}
    named = set(columns_named(table, LABEL_NAMES)) - set(texts)
    plain = set(columns_named(table, {"class", "category"})) & profiles.keys()
    rivals = set() if plain else {n for n, p in profiles.items() if p.categorical}
    # In a file with a row or two for each class, no value need repeat.
    few = [n for n, p in profiles.items() if p.words and len(rows) <= 30]
    return _only(table, sorted(partial | named | rivals) or few, "labels", "--label")


def text_of(table: Table, row: Row, columns: Sequence[int]) -> str:
    """The text that a model sees. Stray spaces, of any kind, make no difference to it."""
    text = "\n".join(as_text(computed(table, row, column)) for column in columns)
    lines = (" ".join(line.split()) for line in normalize("NFC", text).splitlines())
    return "\n".join(filter(None, lines))


def computed(table: Table, row: Row, column: int) -> object:
    if isinstance(cell := row.cells[column], Uncomputed):
        raise GraphtextError(
            f"Row {row.number} of {table.name} has the formula {cell[:40]} without its result. "
            "Open the file in a spreadsheet program and save it."
        )
    if isinstance(cell, dict) and cell:
        raise GraphtextError(
            f"Row {row.number} of {table.name} has an object under {table.keys[column]!r}, "
            "where a text or one label should be."
        )
    return None if isinstance(cell, str) and cell in _ERRORS else cell


def _profiles(table: Table, rows: Iterable[Row] | None = None) -> dict[int, Profile]:
    """Of the columns that hold something, other than those that `predict` and `review` add."""
    columns = enumerate(zip(*(row.cells for row in rows or table.sample), strict=True))
    profiles = {
        n: Profile.of(cells) for n, cells in columns if not _OUR_OWN.fullmatch(table.columns[n])
    }
    return {n: profile for n, profile in profiles.items() if profile.values}


def columns_named(table: Table, names: set[str]) -> list[int]:
    """The names must be folded."""
    return [n for n, name in enumerate(table.columns) if folded(name) in names]


def named_column(table: Table, name: str, option: str) -> int:
    exact = [n for n, each in enumerate(table.columns) if each == name]
    found = exact or columns_named(table, {folded(name)})
    if not found and name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return int(name) - 1
    if len(found) != 1:
        problem = "several columns" if found else "no column"
        raise GraphtextError(f"{table.name} has {problem} named {name!r}. {_choice(table, option)}")
    return found[0]


def _only(table: Table, candidates: Sequence[int], what: str, option: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    if not table.sample:
        raise GraphtextError(f"{table.name} has no rows.")
    problem = "more than one column that may hold" if candidates else "no column of"
    raise ColumnUnclearError(f"{table.name} has {problem} {what}. {_choice(table, option)}")


def _choice(table: Table, option: str) -> str:
    lines = [f"Give {option} the name or number of one of these:"]
    for n, key in enumerate(table.keys):
        example = next((text for row in table.sample if (text := as_text(row.cells[n]))), "")
        lines.append(
            f"  {n + 1}. {key}" + (f", such as {example[:40]!r}" if example else " (empty)")
        )
    return "\n".join(lines)
