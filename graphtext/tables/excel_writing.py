"""Write a new workbook, or add columns to a copy of the user's."""

import re
import warnings
from contextlib import closing
from copy import copy
from datetime import date, time, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import TableColumn

from graphtext.errors import GraphtextError
from graphtext.tables.cells import as_typed
from graphtext.tables.table import Added, Answers, Table

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's own

# Excel spells a character that XML lacks as _xHHHH_, and so too the _ of text that looks like that.
_SPELT_OUT = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_excel(path: Path, table: Table, names: Added, answers: Answers) -> None:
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


def extend_workbook(
    source: Path, title: str, table: Table, path: Path, names: Added, answers: Answers
) -> None:
    """The copy keeps the workbook's styles, formulas and other sheets."""
    with warnings.catch_warnings(action="ignore"), source.open("rb") as file:
        book = openpyxl.load_workbook(file, rich_text=True)
    sheet, width = book[title], len(table.columns)
    first = 1 + max([width, *(merged.max_col for merged in sheet.merged_cells.ranges)])
    new = {name: kind for name, kind in names.items() if name not in table.columns}
    places = {
        name: column for column, name in (*enumerate(table.columns, 1), *enumerate(new, first))
    }
    for span in sheet.column_dimensions.values():
        if span.min and first <= span.min < first + len(new):
            span.hidden = False
    if table.header and new:
        font = sheet.cell(table.header, width).font
        for name in new:
            _put(sheet.cell(table.header, places[name]), name).font = copy(font)
        _widen_filters(sheet, table.header, first, new)
    for row, cells in answers:
        for column, value in enumerate(row.cells, start=1):
            is_text = type(value) is str and value.startswith("=")
            if is_text and sheet.cell(row.number, column).value == value:
                _put(sheet.cell(row.number, column), value)
        for name, value in zip(names, cells, strict=True):
            _put(sheet.cell(row.number, places[name]), value)
    book.save(path)


def _widen_filters(sheet: Any, header: int, first: int, names: Added) -> None:
    """Sorting by a filter moves only its own columns, which would part rows from their labels."""

    def widen(area: Any) -> bool:
        cells = CellRange(area.ref) if area is not None and area.ref else None
        if cells is None or (cells.min_row, cells.max_col) != (header, first - 1):
            return False
        cells.expand(right=len(names))
        area.ref = cells.coord
        return True

    widen(sheet.auto_filter)
    for excel_table in filter(widen, sheet.tables.values()):
        widen(excel_table.autoFilter)
        last = max(column.id for column in excel_table.tableColumns)
        for number, name in enumerate(names, start=last + 1):
            excel_table.tableColumns.append(TableColumn(id=number, name=name))


def _put(cell: Any, value: Any) -> Any:
    """Set a cell's value. Text stays text, whatever it starts with."""
    exact = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)
    naive = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    if exact or naive or value in (None, ""):
        cell.value = None if value == "" else value
        return cell
    text = _SPELT_OUT.sub(lambda found: f"_x{ord(found[0]):04X}_", as_typed(value))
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
