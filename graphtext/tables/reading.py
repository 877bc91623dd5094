"""Open a file in the format that its name, or else its first lines, show."""

import gzip
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from graphtext.errors import GraphtextError
from graphtext.tables import lines
from graphtext.tables.delimited import is_delimited, read_delimited
from graphtext.tables.folder import read_folder
from graphtext.tables.table import SAMPLE, Options, Table, open_bytes, suffix_of
from graphtext.tables.text_file import TextFile

STANDARD_INPUT = Path("-")

_ZIP, _PARQUET = b"PK\x03\x04", b"PAR1"
_OTHER = b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b"  # old or locked Office files, PDF and gzip


@contextmanager
def open_table(path: Path, options: Options = Options()) -> Iterator[Table]:  # noqa: B008
    """A stream is first copied to a temporary file, since a table is read more than once."""
    if path != STANDARD_INPUT and not path.exists():
        raise GraphtextError(f"There is no file {path}.")
    try:
        if path != STANDARD_INPUT and (path.is_file() or path.is_dir()):
            yield _read(path, str(path), options)
            return
        with tempfile.NamedTemporaryFile() as spool:
            with sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as stream:
                shutil.copyfileobj(stream, spool)
            spool.flush()
            yield _read(Path(spool.name), "the input", options)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GraphtextError(f"{path} is not a whole compressed file ({error}).") from error


def _read(path: Path, name: str, options: Options) -> Table:
    if path.is_dir():
        return read_folder(path, options)
    with open_bytes(path) as stream:
        start, suffix = stream.read(4), suffix_of(path)
    if start.startswith(_OTHER) or suffix in (".xls", ".ods", ".numbers", ".docx", ".zip", ".xlsb"):
        raise GraphtextError(
            f"{name} is in a format that graphtext does not read, or has a password. "
            "Save it as .xlsx or .csv."
        )
    if suffix == ".xlsx" or start == _ZIP:
        from graphtext.tables.excel import read_excel

        return read_excel(path, name, options)
    if suffix == ".parquet" or start == _PARQUET:
        from graphtext.tables.parquet import read_parquet

        return read_parquet(path, name)
    file = TextFile(path, name, options.encoding)
    match options.format or _format_of(file, suffix, options):
        case "csv":
            return read_delimited(file, options)
        case "jsonl":
            return lines.read_json_lines(file)
        case "fasttext":
            return lines.read_fasttext(file)
        case _:
            return lines.read_plain(file)


def _format_of(file: TextFile, suffix: str, options: Options) -> str:
    top = [line.strip() for line in islice(file.lines(), SAMPLE) if line.strip()]
    if suffix in (".jsonl", ".ndjson", ".json") or (top and re.match(r'{\s*"', top[0])):
        return "jsonl"
    if suffix in (".csv", ".tsv"):
        return "csv"
    if any(map(lines.FASTTEXT_LABEL.search, top)):
        return "fasttext"
    numbered = any(name.isdigit() for name in options.names)
    return "csv" if options.header or numbered or is_delimited(file, options.names) else "lines"
