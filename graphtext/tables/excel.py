"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import replace
from datetime import date, time, timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.escape import unescape

from graphtext.errors import GraphtextError, unknown
from graphtext.tables.cells import Uncomputed, as_typed
from graphtext.tables.header import from_grid
from graphtext.tables.table import Answers, Options, Row, Table, filled

MAX_BYTES = 500_000_000
"""Of a workbook once unzipped. It is held in memory."""
MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's own

_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+(?![\w(])")


def read_excel(path: Path, name: str, options: Options) -> Table:
    with _opened(path, name, data_only=True) as values, _opened(path, name) as formulas:
        sheets = {
            sheet.title: list(_rows(sheet, formulas[sheet.title]))
            for sheet in values.worksheets
            if options.sheet or sheet.sheet_state == "visible"
        }
    title = _choose(sheets, name, options.sheet)
    table = from_grid(name, partial(iter, sheets[title]), options)
    remarks = [f"sheet {title!r}"] * (len(sheets) > 1) + table.remarks
    extenders = {".xlsx": partial(_extend, path, title, table)} if table.header else {}
    return replace(table, remarks=remarks, extenders=extenders)


def write_excel(path: Path, table: Table, names: Sequence[str], answers: Answers) -> None:
    if any(number >= MAX_ROWS - len(table.titles) - 1 for number, _ in enumerate(table.rows())):
        raise GraphtextError(
            f"A sheet holds {MAX_ROWS:,} rows, and {table.name} has more. Write .csv."
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("labelled")
    with closing(sheet):
        top = [*(row.cells for row in table.titles), [*table.columns, *names]]
        for cells in chain(top, ([*row.cells, *new] for row, new in answers)):
            sheet.append([_put(openpyxl.cell.WriteOnlyCell(sheet), value) for value in cells])
    book.save(path)


def _extend(
    source: Path, title: str, table: Table, path: Path, names: Sequence[str], answers: Answers
) -> None:
    """Add the columns to a copy of the workbook, which keeps its styles, formulas and sheets."""
    with warnings.catch_warnings(action="ignore"), source.open("rb") as file:
        book = openpyxl.load_workbook(file, rich_text=True)
    sheet, width = book[title], len(table.columns)
    first = 1 + max([width, *(merged.max_col for merged in sheet.merged_cells.ranges)])
    for column, name in enumerate(names, start=first):
        _put(sheet.cell(table.header, column), name).font = copy(
            sheet.cell(table.header, width).font
        )
    for row, cells in answers:
        for column, value in enumerate(row.cells, start=1):
            if (
                type(value) is str
                and value.startswith("=")
                and sheet.cell(row.number, column).value == value
            ):
                _put(sheet.cell(row.number, column), value)
        for column, value in enumerate(cells, start=first):
            _put(sheet.cell(row.number, column), value)
    book.save(path)


def _put(cell: Any, value: Any) -> Any:
    """Set a cell's value. Text stays text, whatever it starts with."""
    exact = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)
    naive = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    if exact or naive or value in (None, ""):
        cell.value = None if value == "" else value
        return cell
    # Excel spells a control character as _xHHHH_.
    text = ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", as_typed(value))
    if len(text) > MAX_CELL:
        raise GraphtextError(
            f"A cell holds {MAX_CELL:,} characters, and the text that starts {text[:40]!r} "
            f"has {len(text):,}. Write .csv."
        )
    cell.value = text
    cell.data_type = "s"
    if text.startswith(tuple("=+-@")):
        cell.quotePrefix = True  # so that editing the cell does not make it a formula either
    return cell


@contextmanager
def _opened(path: Path, name: str, data_only: bool = False) -> Iterator[Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise GraphtextError(
                    f"{name} unzips to over {MAX_BYTES // 10**6} MB. Save it as CSV."
                )
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            yield openpyxl.load_workbook(file, read_only=True, data_only=data_only)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise GraphtextError(
            f"{name} is not a whole .xlsx workbook, or it has a password. Save it again as .xlsx."
        ) from error


def _rows(values: Any, formulas: Any) -> Iterator[Row]:
    for sheet in values, formulas:
        sheet.reset_dimensions()  # Some programs state them wrongly.
    for number, pair in enumerate(zip(values.rows, formulas.values, strict=True), start=1):
        cells = [_value(*each) for each in zip(*pair, strict=True)]
        while cells and cells[-1] is None:
            cells.pop()
        yield Row(number, cells)


def _value(cell: Any, typed: Any) -> Any:
    if cell.value is None and cell.data_type == "n" and isinstance(typed, str):
        # A formula without a result. pandas saves any text that starts with = like this.
        return Uncomputed(typed) if _REFERENCE.search(typed) else typed
    if isinstance(cell.value, str):
        return unescape(cell.value)
    shown = re.fullmatch(r"0+(\.(0+))?", cell.number_format or "")
    if (
        shown and shown[0] != "0" and type(cell.value) in (int, float)
    ):  # a code, such as 007 or 1.10
        text = f"{cell.value:0{len(shown[0])}.{len(shown[2] or '')}f}"
        return text if float(text) == cell.value else cell.value
    return cell.value


def _choose(sheets: dict[str, list[Row]], name: str, asked: str | None) -> str:
    """The sheet asked for or, by default, one that is over twice as long as any other."""
    if asked:
        for title in sheets:
            if title.casefold() == asked.casefold():
                return title
        raise GraphtextError(f"{name}: {unknown('sheet', asked, sheets)}")
    sizes = {title: sum(bool(filled(row.cells)) for row in rows) for title, rows in sheets.items()}
    long = [title for title, size in sizes.items() if 2 * size >= max(sizes.values())]
    if len(long) > 1 and sizes[long[0]]:
        raise GraphtextError(
            f"{name} has several sheets: {', '.join(sheets)}. Choose one with --sheet."
        )
    return long[0]
