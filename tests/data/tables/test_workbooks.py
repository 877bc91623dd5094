import io
import re
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import PIL.Image
import pytest
import xlwt
from openpyxl.styles import Font, PatternFill

from graphtext import GraphtextError
from graphtext.data.tables import open_table, write_table

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["text", "label"], ["A wrong invoice", "billing"], ["A late parcel", "delivery"]]
ADDED = {"predicted": str, "confidence": float}
COPIED = [[*ROWS[0], *ADDED], *([*row, "a long name of a class", 0.5] for row in ROWS[1:])]


def saved(change=lambda sheet: None, rewrite=lambda name, content: content, **more_parts):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    change(book.active)
    book.save(stream)
    with zipfile.ZipFile("t.xlsx", "w") as target:
        for name, content in (parts(stream) | more_parts).items():
            target.writestr(name, rewrite(name, content))
    return Path("t.xlsx")


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def copy(path, out="o.xlsx"):
    with open_table(Path(path)) as table:
        write_table(Path(out), table, ADDED, ((row, COPIED[1][2:]) for row in table.rows()))
    return Path(out)


def cells(path):
    with open_table(Path(path)) as table:
        return [table.columns, *(list(row.cells) for row in table.rows())]


def test_a_copy_differs_only_in_its_sheet_and_keeps_formulas_results():
    def decorate(sheet):
        PIL.Image.new("RGB", (4, 4)).save("logo.png")
        sheet.add_image(openpyxl.drawing.image.Image("logo.png"), "H2")
        sheet["C1"], sheet["C2"] = "year", "=A9+2021"

    def with_result(name, content):
        return re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>2021</v>", content)

    source = saved(decorate, with_result, **{"xl/pivotCache/unknown.xml": b"<odd/>"})
    before, after = parts(source), parts(copy(source))
    assert [name for name in before | after if before.get(name) != after.get(name)] == [SHEET]
    assert pd.read_excel("o.xlsx", engine="openpyxl").year[0] == 2021
    sheet = openpyxl.load_workbook("o.xlsx").active
    assert (sheet["C2"].value, len(sheet._images)) == ("=A9+2021", 1)


def strict(name, content):
    for old, new in (
        (b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"),
        (b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument"),
    ):
        content = content.replace(old, new)
    return content


def prefixed(name, content):
    tagged = re.sub(rb"<(/?)(?=[a-z])", rb"<\1x:", content).replace(b"xmlns=", b"xmlns:x=")
    return tagged if name == SHEET else content


@pytest.mark.parametrize(
    "rewrite",
    [
        strict,
        prefixed,
        lambda name, content: re.sub(rb"<fill>.*?</fill>", b"<fill/>", content),
        lambda name, content: re.sub(rb' r="[A-Z]*\d+"', b"", content),
    ],
    ids=["strict", "prefixed", "empty fills", "no addresses"],
)
def test_other_programs_workbooks_are_read_and_copied(rewrite):
    assert cells(copy(saved(rewrite=rewrite))) == COPIED


def test_a_formatted_cell_makes_no_rows_or_columns():
    def format_corner(sheet):
        sheet["XFD1048576"].font = Font(bold=True)

    assert len(cells(copy(saved(format_corner), "o.csv"))) == 3
    assert cells(copy("t.xlsx")) == COPIED


def test_new_columns_can_be_read():
    def style(sheet):
        sheet["B1"].font, sheet["B1"].fill = Font(color="FFFFFF"), PatternFill("solid", "1F4E78")
        sheet.column_dimensions.group("C", "Z", hidden=True)

    sheet = openpyxl.load_workbook(copy(saved(style))).active
    assert (sheet["D1"].font.color.rgb, sheet["D1"].fill.fgColor.rgb) == ("00FFFFFF", "001F4E78")
    columns = [sheet.column_dimensions[letter] for letter in "CDE"]
    assert [each.hidden for each in columns] == [False, False, True]
    assert (columns[0].width > len(COPIED[1][2]), columns[1].width > len("confidence")) == (
        True,
        True,
    )


def test_the_last_column_of_a_sheet_is_a_limit():
    with pytest.raises(GraphtextError, match="holds 16,384 columns"):
        copy(saved(lambda sheet: sheet.cell(2, 16_383, "stray")))
    Path("t.csv").write_text(",".join(["text", *map("c{}".format, range(16_383))]) + "\na")
    with pytest.raises(GraphtextError, match="holds 16,384 columns"):
        copy("t.csv")


def test_dates_errors_and_rich_text_are_read():
    def fill(sheet):
        sheet["C1"], sheet["C2"], sheet["C3"] = "day", datetime(2024, 3, 1), True
        sheet["B2"] = openpyxl.cell.rich_text.CellRichText("bill", "ing")
        sheet["B3"] = "#N/A"

    assert [row[1:] for row in cells(saved(fill))[1:]] == [
        ["billing", datetime(2024, 3, 1)],
        ["#N/A", True],
    ]


def test_xls_is_read():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for place, value in enumerate(["text", "label", "A wrong invoice", None, "A late parcel"]):
        sheet.write(*divmod(place, 2), value) if value else sheet.write_merge(1, 2, 1, 1, 7)
    book.save("t.xls")
    assert cells("t.xls") == [ROWS[0], ["A wrong invoice", 7], ["A late parcel", 7]]


def test_ods_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS
    )
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert cells(copy("t.ods")) == COPIED
