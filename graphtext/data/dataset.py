"""What a data set is."""

import gzip
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from graphtext.core.errors import GraphtextError
from graphtext.core.registry import Part, registry
from graphtext.core.resources.files import in_data_folder


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    split: Literal["train", "test"] | None = None
    """The part of the standard split, for data sets that have one."""


class Dataset(Part, ABC):
    """Labelled texts. A file `<name>.jsonl.gz` in `GRAPHTEXT_DATA` takes the place of `load`."""

    kind = "dataset"

    @abstractmethod
    def load(self) -> Iterable[Example]: ...

    def examples(self) -> list[Example]:
        """All rows, sorted, so that a seed draws the same split from any copy of the data."""
        name = registry(self.kind).name_of(type(self))
        local = in_data_folder(f"{name}.jsonl.gz")
        rows = list(_read_lines(local) if local else self.load())
        if not all(isinstance(row.text, str) and isinstance(row.label, str) for row in rows):
            raise GraphtextError(f"Each row of {name} needs one text and one label, both strings.")
        return sorted(rows, key=lambda row: (row.text, row.split or "", row.label))


def _read_lines(path: Path) -> Iterator[Example]:
    parse = TypeAdapter(Example).validate_json
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                try:
                    if line.strip():
                        yield parse(line)
                except ValidationError as error:
                    first = error.errors()[0]
                    where = ", ".join([f"{path}, line {number}", *map(str, first["loc"])])
                    raise GraphtextError(
                        f"{where}: {first['msg']}. "
                        'Each line should be like {"text": "...", "label": "..."}, with one label.'
                    ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise GraphtextError(
            f"{path} is not a whole gzip file of UTF-8 text ({error}). Replace or remove it."
        ) from error
