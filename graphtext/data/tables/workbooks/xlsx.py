"""Read a sheet of an .xlsx workbook. Only cells and number formats are parsed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import datetime as dates
from openpyxl.utils.cell import range_boundaries

from graphtext.data.tables.cells import Uncomputed
from graphtext.data.tables.table import Options, Table
from graphtext.data.tables.workbooks.addresses import MAX_ROWS, numbered_cells, numbered_rows
from graphtext.data.tables.workbooks.extending import extend_workbook
from graphtext.data.tables.workbooks.grid import Grid, chosen_table
from graphtext.data.tables.workbooks.package import Package, open_zip, read_spelt

_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+(?![\w(])|[A-Z]:\$?[A-Z]|[A-Z]\(\)|\w\[")
_CODE_FORMAT = re.compile(r"00+|0+\.(0+)")


def read_xlsx(path: Path, name: str, options: Options) -> Table:
    with open_zip(path, name) as archive:
        package = Package(archive)
        reader = _Reader(package)
        parts = {
            each.title: each.part for each in package.worksheets() if options.sheet or each.visible
        }
        grids = {title: reader.grid(part) for title, part in parts.items()}
    title, table = chosen_table(grids, name, options)
    return replace(table, extenders={".xlsx": partial(extend_workbook, path, parts[title], table)})


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._strings = [
            _text(item)
            for part in package.related(package.workbook, "sharedStrings").values()
            for item in package.stream(part, "si")
        ]
        self._formats = dict(enumerate(_number_formats(package)))
        self._dates = {style for style, code in self._formats.items() if is_date_format(code)}
        settings = package.read(package.workbook).find("{*}workbookPr")
        from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        self._epoch = dates.MAC_EPOCH if from_1904 else dates.WINDOWS_EPOCH

    def grid(self, part: str) -> Grid:
        grid, merged = Grid(), []

        def rows() -> Iterator[Any]:
            for element in self._package.stream(part, "row", "mergeCell"):
                if element.tag.endswith("mergeCell"):
                    merged.append(range_boundaries(element.get("ref")))
                elif element.getparent().tag.endswith("sheetData"):  # Anchors have rows too.
                    yield element

        for number, row in numbered_rows(rows()):
            grid.add(number, {column: self._value(cell) for column, cell in numbered_cells(row)})
        for left, top, right, bottom in merged:
            if left and left == right:
                grid.merge_down(left, top or 1, bottom or MAX_ROWS)
        return grid

    def _value(self, cell: Any) -> Any:
        kind = cell.get("t", "n")
        if kind == "inlineStr" and (inline := cell.find("{*}is")) is not None:
            return _text(inline)
        stored = cell.findtext("{*}v")
        if not stored:
            formula = cell.findtext("{*}f")
            is_empty = formula is None or (kind == "str" and stored is not None)
            return None if is_empty else _without_result(formula)
        match kind:
            case "s":
                return self._strings[int(stored)]
            case "n":
                return self._number(stored, int(cell.get("s", 0)))
            case "b":
                return stored in ("1", "true")
            case "d":
                return dates.from_ISO8601(stored)
            case _:
                return read_spelt(stored)

    def _number(self, stored: str, style: int) -> Any:
        """Read a number as a date, or as a code such as 007 or 1.10, if it is shown as one."""
        number = int(stored) if stored.removeprefix("-").isdecimal() else float(stored)
        shown = self._formats.get(style, "")
        if style in self._dates:
            with suppress(OverflowError, ValueError):
                return dates.from_excel(number, self._epoch, is_timedelta_format(shown))
        elif code := _CODE_FORMAT.fullmatch(shown):
            text = f"{number:0{len(shown)}.{len(code[1] or '')}f}"
            return text if float(text) == number else number
        return number


def _without_result(formula: str) -> str:
    """pandas saves any text that starts with = as a formula, so one of no cells is read as text."""
    return (
        f"={formula}" if formula and not _REFERENCE.search(formula) else Uncomputed(f"={formula}")
    )


def _text(item: Any) -> str:
    """Join a string's runs, without the phonetic guides that Japanese ones have."""
    runs = (run for run in item.iter("{*}t") if not run.getparent().tag.endswith("rPh"))
    return read_spelt("".join(run.text or "" for run in runs))


def _number_formats(package: Package) -> Iterator[str]:
    """Yield the number format of each cell style."""
    for part in package.related(package.workbook, "styles").values():
        styles = package.read(part)
        codes = BUILTIN_FORMATS | {
            int(each.get("numFmtId")): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        for style in styles.iterfind("{*}cellXfs/{*}xf"):
            yield codes.get(int(style.get("numFmtId", 0)), "")
