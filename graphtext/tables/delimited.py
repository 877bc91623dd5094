"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from graphtext.errors import GraphtextError
from graphtext.tables.header import from_grid, names_in
from graphtext.tables.table import SAMPLE, Options, Row, Table, filled
from graphtext.tables.text_file import MAX_LINE, TextFile

_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    skipinitialspace: bool = False
    quoting: int = csv.QUOTE_MINIMAL


_TABS = Dialect("\t"), Dialect("\t", quoting=csv.QUOTE_NONE)
_DIALECTS = (
    *_TABS,
    Dialect(";"),
    Dialect(","),
    Dialect("|"),
    Dialect(",", True),
    Dialect(";", True),
)


def read_delimited(file: TextFile, options: Options) -> Table:
    dialect = find_dialect(file, options.names) or Dialect(_NO_SEPARATOR)
    if dialect == _TABS[0]:
        try:
            for _ in _grid(file, dialect):
                pass
        except GraphtextError:  # Many programs write TSV with no quoting at all.
            dialect = _TABS[1]
    table = from_grid(file.name, partial(_grid, file, dialect), options)
    if not table.columns[-1]:
        _refuse_spilled_cells(table, dialect)
    separator = "," if dialect.delimiter == _NO_SEPARATOR else dialect.delimiter
    return replace(table, separator=separator, remarks=file.remarks + table.remarks)


def find_dialect(file: TextFile, names: Sequence[str], named_only: bool = False) -> Dialect | None:
    """The separator that gives a header with a likely name or, failing that, rows of one width.

    None for a single column. With `named_only`, only tabs count without such a header.
    """
    lines = list(islice(file.lines(), SAMPLE))
    if lines and (declared := re.fullmatch(r"sep=(.)\s*", lines[0])):
        return Dialect(declared[1])
    csv.field_size_limit(MAX_LINE)

    def merit(dialect: Dialect) -> tuple[int, float]:
        rows = [row for row in csv.reader(lines, **vars(dialect)) if filled(row)]
        headers = [(names_in(row, names), len(row)) for row in rows[:20] if len(row) > 1]
        for named, width in sorted(headers, reverse=True)[:1]:
            fitting = sum(len(row) <= width for row in rows) + sum(
                len(row) == width for row in rows
            )
            if named and fitting > len(rows):
                return named, fitting / len(rows)
        if named_only and dialect not in _TABS:
            return 0, 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return 0, max(widths.values(), default=0) / max(1, len(rows))

    best = max(_DIALECTS, key=merit)
    named, evenness = merit(best)
    lone_name = any(names_in([line.strip().strip('"')], names) for line in lines[:20])
    return best if named or (evenness > 0.7 and not lone_name) else None


def _grid(file: TextFile, dialect: Dialect) -> Iterator[Row]:
    reader, number = csv.reader(file.lines(), strict=True, **vars(dialect)), 0
    try:
        for cells in reader:
            if number or cells[:1] not in (["sep="], [f"sep={dialect.delimiter}"]):
                number += 1
                yield Row(number, cells)
    except csv.Error as error:
        raise GraphtextError(
            f"Row {number + 1} of {file.name} has a quotation mark that is not closed or not "
            f"doubled ({error}). Mend it, or save the file again from a spreadsheet program."
        ) from error


def _refuse_spilled_cells(table: Table, dialect: Dialect) -> None:
    """A row that is longer than the others has an unquoted separator, so its cells have shifted."""
    width = max(number for number, name in enumerate(table.columns, 1) if name)
    if sum(bool(filled(row.cells[width:])) for row in table.sample) > 0.9 * len(table.sample):
        return  # It is a column without a name.
    for row in table.rows():
        if filled(row.cells[width:]):
            raise GraphtextError(
                f"Row {row.number} of {table.name} has more cells than the header has names. "
                f"Put quotation marks around a text that holds {dialect.delimiter!r}, "
                "or name the extra column."
            )
