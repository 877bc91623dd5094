"""Find the column of texts and the column of labels, or say why that is ambiguous."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from graphtext.errors import GraphtextError
from graphtext.tables.cells import LABEL_NAMES, TEXT_NAMES, Profile, Uncomputed, as_text, folded
from graphtext.tables.table import Row, Table

_OUR_OWN = re.compile(r"(predicted|confidence)(_v?\d+)*")


def text_columns(table: Table, asked: Sequence[str], trained_on: Sequence[str] = ()) -> list[int]:
    """`trained_on` are the columns that a model learned from, which count if all are here."""
    if asked:
        return [_named(table, name, "--text") for name in asked]
    for names in trained_on, ["text"]:
        matches = [_matching(table, {folded(name)}) for name in names]
        if matches and all(len(found) == 1 for found in matches):
            return [found[0] for found in matches]
    profiles = _profiles(table)
    wordy = [n for n, p in profiles.items() if p.words and 2 * len(p.values) >= len(table.sample)]
    prose = [n for n in wordy if profiles[n].words >= 2.5]
    varied = [n for n in prose if not profiles[n].categorical]
    return [
        _only(table, varied or prose or _matching(table, TEXT_NAMES) or wordy, "texts", "--text")
    ]


def label_column(table: Table, asked: str | None, texts: Sequence[int]) -> int:
    if asked:
        if (column := _named(table, asked, "--label")) in texts:
            raise GraphtextError(f"The column {asked!r} cannot hold both the texts and the labels.")
        return column
    if exact := [n for n in _matching(table, {"label", "labels"}) if n not in texts]:
        return _only(table, exact, "labels", "--label")
    rows = [row for row in table.rows() if text_of(table, row, texts).strip()]
    profiles = {n: profile for n, profile in _profiles(table, rows).items() if n not in texts}
    classes = [n for n, profile in profiles.items() if profile.categorical]
    if named := [n for n in _matching(table, LABEL_NAMES) if n in profiles]:
        # A column that is only partly filled in may be the user's own labelling.
        classes = sorted({*named, *(n for n in classes if len(profiles[n].values) < len(rows) / 2)})
    return _only(table, classes or list(profiles), "labels", "--label")


def text_of(table: Table, row: Row, columns: Sequence[int]) -> str:
    """The text that a model sees. Stray spaces, of any kind, make no difference to it."""
    text = "\n".join(as_text(computed(table, row, column)) for column in columns)
    lines = (" ".join(line.split()) for line in normalize("NFC", text).splitlines())
    # JSON can hold half of a surrogate pair, which no encoder takes.
    return "\n".join(filter(None, lines)).encode(errors="replace").decode()


def computed(table: Table, row: Row, column: int) -> object:
    if isinstance(cell := row.cells[column], Uncomputed):
        raise GraphtextError(
            f"Row {row.number} of {table.name} has the formula {cell[:40]} without its result. "
            "Open the file in a spreadsheet program and save it."
        )
    return cell


def _profiles(table: Table, rows: Iterable[Row] | None = None) -> dict[int, Profile]:
    """Of the columns that hold something, other than those that `predict` adds."""
    columns = enumerate(zip(*(row.cells for row in rows or table.sample), strict=True))
    profiles = {
        n: Profile.of(cells) for n, cells in columns if not _OUR_OWN.fullmatch(table.columns[n])
    }
    return {n: profile for n, profile in profiles.items() if profile.values}


def _matching(table: Table, names: set[str]) -> list[int]:
    return [n for n, name in enumerate(table.columns) if folded(name) in names]


def _named(table: Table, name: str, option: str) -> int:
    found = [n for n, each in enumerate(table.columns) if each == name] or _matching(
        table, {folded(name)}
    )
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
    raise GraphtextError(f"{table.name} has {problem} {what}. {_choice(table, option)}")


def _choice(table: Table, option: str) -> str:
    lines = [f"Give {option} the name or number of one of these:"]
    for n, key in enumerate(table.keys):
        example = next((text for row in table.sample if (text := as_text(row.cells[n]))), "")
        lines.append(
            f"  {n + 1}. {key}" + (f", such as {example[:40]!r}" if example else " (empty)")
        )
    return "\n".join(lines)
