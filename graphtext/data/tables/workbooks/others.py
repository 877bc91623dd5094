"""Read a sheet of an .xls, .xlsb or .ods workbook."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import python_calamine as calamine

from graphtext.core.errors import GraphtextError
from graphtext.data.tables.table import Options, Table
from graphtext.data.tables.workbooks.grid import Grid, chosen_table
from graphtext.data.tables.workbooks.package import open_zip


def read_other_workbook(path: Path, name: str, options: Options) -> Table:
    is_ods = False  # The library does not read the merged cells of that format.
    if zipfile.is_zipfile(path):
        with open_zip(path, name) as archive:
            is_ods = "content.xml" in archive.namelist()
    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
            grids = {
                sheet.name: _grid(book, sheet.name, merges=not is_ods)
                for sheet in book.sheets_metadata
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                if options.sheet or sheet.visible == calamine.SheetVisibleEnum.Visible
            }
    except calamine.CalamineError as error:
        raise GraphtextError(
            f"{name} is not a whole workbook, or it has a password. Save it as .xlsx or .csv."
        ) from error
    _, table = chosen_table(grids, name, options)
    return replace(table, remarks=[*table.remarks, "only the cells' values are read"])


def _grid(book: Any, title: str, merges: bool) -> Grid:
    grid, sheet = Grid(), book.get_sheet_by_name(title, load_merged_cells=merges)
    for number, cells in enumerate(sheet.to_python(skip_empty_area=False), start=1):
        grid.add(number, dict(enumerate(map(_whole, cells), start=1)))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right:
            grid.merge_down(left + 1, top + 1, bottom + 1)
    return grid


def _whole(cell: Any) -> Any:
    """These formats store every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
