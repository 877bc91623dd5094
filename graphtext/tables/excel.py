"""Read a sheet of an Excel workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EmptyCell

from graphtext.errors import GraphtextError, unknown
from graphtext.tables.cells import Uncomputed
from graphtext.tables.excel_writing import extend_workbook
from graphtext.tables.header import from_grid
from graphtext.tables.table import Options, Row, Table, filled

MAX_BYTES = 500_000_000
"""Of a workbook once unzipped. It is held in memory."""

_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+(?![\w(])")
_SPELT_OUT = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def read_excel(path: Path, name: str, options: Options) -> Table:
    with _opened(path, name, results=True) as results, _opened(path, name, results=False) as typed:
        sheets = {
            sheet.title: _rows(sheet, typed[sheet.title])
            for sheet in results.worksheets
            if options.sheet or sheet.sheet_state == "visible"
        }
    title = _choose(sheets, name, options.sheet)
    table = from_grid(name, partial(iter, sheets[title]), options)
    remarks = [f"sheet {title!r}"] * (len(sheets) > 1) + table.remarks
    return replace(
        table, remarks=remarks, extenders={".xlsx": partial(extend_workbook, path, title, table)}
    )


@contextmanager
def _opened(path: Path, name: str, results: bool) -> Iterator[Any]:
    """openpyxl gives either the results of formulas or the formulas, so each needs a pass."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise GraphtextError(
                    f"{name} unzips to over {MAX_BYTES // 10**6} MB. Save it as CSV."
                )
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            yield openpyxl.load_workbook(file, read_only=results, data_only=results)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise GraphtextError(
            f"{name} is not a whole .xlsx workbook, or it has a password. Save it again as .xlsx."
        ) from error


def _rows(results: Any, typed: Any) -> list[Row]:
    results.reset_dimensions()  # Some programs state them wrongly.
    grid = [[_value(cell, typed) for cell in row] for row in results.rows]
    for merged in typed.merged_cells.ranges:  # A label that spans rows belongs to each of them.
        top, *others = grid[merged.min_row - 1 : merged.max_row] or [[]]
        column = merged.min_col - 1
        for cells in others if merged.min_col == merged.max_col and column < len(top) else ():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = top[column]
    for cells in grid:
        while cells and cells[-1] is None:
            cells.pop()
    return [Row(*pair) for pair in enumerate(grid, start=1)]


def _value(cell: Any, sheet: Any) -> Any:
    if isinstance(cell, EmptyCell):
        return None
    typed = sheet.cell(cell.row, cell.column).value
    if cell.value is None and cell.data_type == "n" and isinstance(typed, str):
        # A formula without a result. pandas saves any text that starts with = like this.
        return Uncomputed(typed) if _REFERENCE.search(typed) else typed
    if isinstance(cell.value, str):
        return _SPELT_OUT.sub(lambda found: chr(int(found[1], 16)), cell.value)
    shown = re.fullmatch(r"0+(\.(0+))?", cell.number_format or "")
    if shown and shown[0] != "0" and type(cell.value) in (int, float):  # a code: 007 or 1.10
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
