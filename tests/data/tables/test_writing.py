import gzip
import json
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtext import GraphtextError
from graphtext.data.tables import Options, check_output, open_table, write_table

ADDED = {"predicted": str, "confidence": float}
NAMES = list(ADDED)
SOURCE = 'Review\r\nid;text\r\n00007;"Café; ""NA""\nnext"\r\n;\r\nNA;=1+1\r\n-5;@home\r\n'
CELLS = [["00007", 'Café; "NA"\nnext'], ["", ""], ["NA", "=1+1"], ["-5", "@home"]]


def copy(source, out, content=None, answer=("01", 0.5), **options):
    if content is not None:
        Path(source).write_bytes(content.encode())
    with open_table(Path(source), Options(**options)) as table:
        write_table(Path(out), table, ADDED, ((row, answer) for row in table.rows()))
    return Path(out)


def test_csv_keeps_every_row_and_disarms_formulas():
    written = copy("t.csv", "o.csv", SOURCE).read_bytes()
    assert written.decode() == (
        '\ufeffReview\r\nid;text;predicted;confidence\r\n00007;"Café; ""NA""\nnext";01;0.5\r\n'
        ";;01;0.5\r\nNA;'=1+1;01;0.5\r\n-5;'@home;01;0.5\r\n"
    )
    assert gzip.decompress(copy("t.csv", "o.csv.gz").read_bytes()) == written


def test_xlsx_keeps_text_as_text():
    sheet = openpyxl.load_workbook(copy("t.csv", "o.xlsx", SOURCE, answer=("=A1", 0.5))).active
    rows = [[cell.value or "" for cell in row] for row in sheet.iter_rows(min_row=3)]
    assert rows == [[*cells, "=A1", 0.5] for cells in CELLS]
    assert {cell.data_type for row in sheet.rows for cell in row} == {"s", "n"}


def test_json_lines_and_parquet_keep_cells_as_typed():
    expected = [{"id": a, "text": b, "predicted": "01", "confidence": 0.5} for a, b in CELLS]
    lines = copy("t.csv", "o.jsonl", SOURCE).read_text().splitlines()
    assert [json.loads(line) for line in lines] == expected
    assert pq.read_table(copy("t.csv", "o.parquet")).to_pylist() == expected


@pytest.mark.parametrize("source", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize("out", ["csv", "xlsx", "jsonl", "parquet"])
def test_a_new_column_replaces_its_namesake(source, out):
    copy("t.csv", f"first.{source}", "predicted,text,id\nold,some words,007\n", ("a", 0.25))
    with open_table(copy(f"first.{source}", f"second.{out}", answer=("b", None))) as table:
        (row,) = table.rows()
        assert table.columns == ["text", "id", *NAMES]
        assert [cell or None for cell in row.cells] == ["some words", "007", "b", None]


def test_json_lines_keep_their_spelling_when_a_key_is_replaced():
    line = '{"predicted" : "x, \\"y\\": 1" ,"n":1.10, "x":{"predicted":[1]},"confidence":null}\n'
    added = '"predicted": "01", "confidence": 0.5}'
    written = copy("t.jsonl", "o.jsonl", line + '{"predicted": 1}\n').read_text()
    assert written == f'{{"n":1.10, "x":{{"predicted":[1]}}, {added}\n{{{added}\n'


def test_a_format_copied_to_itself_loses_nothing():
    lines = copy("t.jsonl", "o.jsonl", '{"text":"a","n":1.10,"x":{"y":[1]}}\n\n{}\n').read_text()
    added = '"predicted": "01", "confidence": 0.5}'
    assert lines == f'{{"text":"a","n":1.10,"x":{{"y":[1]}}, {added}\n\n{{{added}\n'
    source = pa.table({"text": ["a", None], "n": pa.array([1, 2], pa.int8()), "x": [[1], []]})
    pq.write_table(source, "t.parquet")
    assert pq.read_table(copy("t.parquet", "o.parquet")).drop(NAMES).equals(source)


def test_a_workbook_keeps_its_sheets_styles_and_formulas():
    book, day = openpyxl.Workbook(), datetime(2024, 3, 1)
    for row in ["Review"], ["text", "day", "sum"], ["=free money", day, "=B3+1"], ["b", day, 2]:
        book.active.append(row)
    book.active["A4"].font = openpyxl.styles.Font(italic=True)
    book.create_sheet("Notes")["A1"] = "Keep me"
    book.save("t.xlsx")
    copied = openpyxl.load_workbook(copy("t.xlsx", "o.xlsx"))
    cells = [(cell.value, cell.data_type) for cell in copied.active[3]]
    assert cells == [("=free money", "s"), (day, "d"), ("=B3+1", "f"), ("01", "s"), (0.5, "n")]
    assert [cell.value for cell in copied.active[2]][3:] == NAMES
    assert (copied.active["A4"].font.italic, copied["Notes"]["A1"].value) == (True, "Keep me")


PIECES = [*"a ,;|\t\n\r\x07\"'=+-@é中\uffff", "_x0041_", "_x000D", "NA", "NaN", "1.10"]
CELL = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
FORMATS = [".csv", ".tsv", ".csv.gz", ".xlsx", ".jsonl", ".parquet"]


@pytest.mark.parametrize("first", FORMATS)
@given(
    rows=st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5),
    answer=CELL,
    second=st.sampled_from(FORMATS),
)
def test_what_is_written_is_read_back_the_same(first, rows, answer, second):
    records = (json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
    copy("t.jsonl", f"first{first}", "".join(records), answer=("x", 0.5))
    for path, last in (
        (Path(f"first{first}"), "x"),
        (copy(f"first{first}", f"second{second}", answer=(answer, 0.5)), answer),
    ):
        with open_table(path) as table:
            assert table.columns == ["text", "label", *NAMES]
            found = [tuple(cell or "" for cell in row.cells[:3]) for row in table.rows()]
        assert found == [(*row, last) for row in rows]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    "top", ["", 'ID,Q1\nid,What went wrong?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n']
)
def test_a_copy_of_a_file_with_no_header_or_three_has_the_same_rows(suffix, top):
    rows = [[f"{n}", f"The invoice of day {n} shows the wrong amount"] for n in range(5)]
    with open_table(copy("t.csv", f"o{suffix}", top + "\n".join(map(",".join, rows)))) as table:
        assert [list(row.cells[:2]) for row in table.rows()] == rows


def test_json_lines_hold_no_bare_nan():
    pq.write_table(
        pa.table({"text": ["NaN"], "x": [float("nan")], "y": [[float("nan")]]}), "t.parquet"
    )
    line = '{"text": "NaN", "x": NaN, "y": [NaN]}'
    for out in copy("t.parquet", "a.jsonl"), copy("t.jsonl", "b.jsonl", line):
        record = json.loads(out.read_text(), parse_constant=pytest.fail)
        assert list(record.values())[:3] == ["NaN", None, [None]]


def test_what_pandas_said_of_a_dropped_column_is_not_applied_to_a_new_one():
    frame = pd.DataFrame(
        {"text": ["a"], "predicted": pd.array([1], "Int64")}, pd.Index([7], name="id")
    )
    pq.write_table(pa.Table.from_pandas(frame).drop(["predicted"]), "t.parquet")
    written = pd.read_parquet(copy("t.parquet", "o.parquet"))
    assert written.to_dict("index") == {7: {"text": "a", "predicted": "01", "confidence": 0.5}}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_a_failed_write_leaves_the_earlier_file_whole(suffix):
    def failing(table):
        yield next(table.rows()), ("01", 0.5)
        raise OSError("disk full")

    out = copy("t.csv", f"o{suffix}", SOURCE)
    before, names = out.read_bytes(), set(Path().iterdir())
    with open_table(Path("t.csv")) as table, pytest.raises(OSError, match="disk full"):
        write_table(out, table, ADDED, failing(table))
    assert (out.read_bytes(), set(Path().iterdir())) == (before, names)


def test_filters_take_in_the_new_columns():
    book = openpyxl.Workbook()
    for sheet in book.active, book.create_sheet("Second"):
        sheet.append(["text", "n"])
        sheet.append(["a b c", 1])
    book.active.auto_filter.ref = "A1:B2"
    book["Second"].add_table(openpyxl.worksheet.table.Table(displayName="T", ref="A1:B2"))
    book.save("t.xlsx")
    assert (
        openpyxl.load_workbook(copy("t.xlsx", "o.xlsx", sheet="Sheet")).active.auto_filter.ref
        == "A1:D2"
    )
    assert b"!$A$1:$D$2<" in zipfile.ZipFile("o.xlsx").read("xl/workbook.xml")
    table = openpyxl.load_workbook(copy("t.xlsx", "o.xlsx", sheet="Second"))["Second"].tables["T"]
    assert (table.ref, table.column_names) == ("A1:D2", ["text", "n", *NAMES])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_half_an_emoji_is_replaced_and_a_private_file_stays_private(suffix):
    Path(f"o{suffix}").touch(0o600)
    out = copy("t.jsonl", f"o{suffix}", r'{"text": "cut \ud83d"}')
    with open_table(out) as table:
        assert next(table.rows()).cells[0] == "cut ?"
    assert out.stat().st_mode & 0o777 == 0o600


def test_a_text_too_long_for_a_cell_is_not_cut():
    with pytest.raises(GraphtextError, match="holds 32,767 characters"):
        copy("t.txt", "o.xlsx", "word " * 7000)


@pytest.mark.parametrize("out", ["t.csv", "link.csv", "model/o.csv", "o.doc", "o.xlsx.gz"])
def test_inputs_are_not_overwritten(out):
    Path("t.csv").touch()
    Path("link.csv").symlink_to("t.csv")
    Path("model").mkdir()
    with pytest.raises(GraphtextError, match="--out"):
        check_output([Path(out)], [Path("t.csv"), Path("model")])
