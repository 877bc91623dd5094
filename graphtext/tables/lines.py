"""Formats with one record a line: JSON Lines, fastText and plain text."""

import json
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from graphtext.errors import GraphtextError
from graphtext.tables.table import Added, Answers, Row, Table
from graphtext.tables.text_file import TextFile

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]?")


def read_plain(file: TextFile) -> Table:
    def rows() -> Iterator[Row]:
        return (Row(n, [line.rstrip("\r\n")]) for n, line in enumerate(file.lines(), start=1))

    return Table(file.name, ["text"], rows, remarks=[*file.remarks, "one text a line"])


def read_fasttext(file: TextFile) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(file.lines(), start=1):
            labels, text = FASTTEXT_LABEL.findall(line), FASTTEXT_LABEL.sub("", line.rstrip("\r\n"))
            yield Row(number, [text, labels[0] if len(labels) == 1 else labels or None])

    return Table(file.name, ["text", "label"], rows, remarks=file.remarks)


def read_json_lines(file: TextFile) -> Table:
    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(file.lines(), start=1):
            try:
                record = json.loads(line, parse_float=_Decimal) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise GraphtextError(
                    f"Line {number} of {file.name} is not a JSON object. "
                    'Each line should be like {"text": "...", "label": "..."}.'
                )
            yield number, record

    columns = list(dict.fromkeys(key for _, record in records() for key in record))

    def rows() -> Iterator[Row]:
        return (Row(number, [record.get(key) for key in columns]) for number, record in records())

    def extend(path: Path, names: Added, answers: Answers) -> None:
        replaces = not names.keys().isdisjoint(columns)
        with path.open("w", encoding="utf-8", errors="replace", newline="") as out:
            for line, (_, cells) in zip(file.lines(), answers, strict=True):
                added = json.dumps(dict(zip(names, cells, strict=True)), ensure_ascii=False)
                inside = line.strip()[1:-1].strip()
                if inside := _without(inside, names) if replaces else inside:
                    added = f"{{{inside}, {added[1:]}"
                out.write(f"{added}\n" if line.strip() else "\n")

    return Table(file.name, columns, rows, remarks=file.remarks, extenders={".jsonl": extend})


def _without(members: str, keys: Container[str]) -> str:
    """The inside of a valid JSON object, less some keys. The rest stay as they were typed."""
    decode, kept = json.JSONDecoder().raw_decode, []
    while members := members.lstrip(", \t"):
        key, end = decode(members)
        _, end = decode(members, len(members) - len(members[end:].lstrip(": \t")))
        kept += [] if key in keys else [members[:end]]
        members = members[end:]
    return ", ".join(kept)


class _Decimal(float):
    """A number that remembers how it was typed, so that the label 1.10 is not 1.1."""

    def __init__(self, typed: str) -> None:
        self.typed = typed

    def __str__(self) -> str:
        return self.typed
