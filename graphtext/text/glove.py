"""Vectors from files: Stanford's GloVe, any GloVe or word2vec text file, or a NumPy archive."""

import gzip
import zipfile
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Literal

import numpy as np
import safetensors.numpy

from graphtext.core import progress
from graphtext.core.errors import GraphtextError
from graphtext.core.registry import register
from graphtext.core.resources.cache import cached
from graphtext.core.resources.download import Download
from graphtext.core.resources.files import digest, file_digest, in_data_folder, locate
from graphtext.text.vectors import Matrix, Vectors, VectorTable

GLOVE_6B = Download(
    "https://nlp.stanford.edu/data/glove.6B.zip",
    "617afb2fe6cbd085c235baf7a465b96f4112bd7f7ccb2b2cbd649fed9cbcf2fb",
)


@register("vectors", "glove")
class Glove(Vectors):
    """GloVe 6B, from `GRAPHTEXT_DATA` or else from Stanford (862 MB, once)."""

    def __init__(self, width: Literal[50, 100, 200, 300] = 100) -> None:
        self.width = width

    @property
    def reads(self) -> str | None:
        return "en"

    def resources(self) -> dict[str, str]:
        return {self._path.name: file_digest(self._path)}

    def load(self) -> VectorTable:
        return read_vectors(self._path, member=f"glove.6B.{self.width}d.txt")

    @cached_property
    def _path(self) -> Path:
        names = f"glove.6B.{self.width}d.txt", GLOVE_6B.name, f"glove_6b_{self.width}d_subset.npz"
        return in_data_folder(*names) or GLOVE_6B.fetch()


@register("vectors", "file")
class VectorFile(Vectors):
    """A GloVe or word2vec text file, or an .npz with `vectors` and `words` or `entities`."""

    def __init__(self, path: str) -> None:
        self.path = path

    def resources(self) -> dict[str, str]:
        return {self.path: file_digest(locate(self.path))}

    def load(self) -> VectorTable:
        return read_vectors(locate(self.path))


def read_vectors(path: Path, member: str = "") -> VectorTable:
    """Read any of the formats. `member` is the text file to take from a zip archive."""
    try:
        if path.suffix.lower() == ".npz":
            table = _read_archive(path)
        else:
            table = cached_table((file_digest(path), member), partial(_read_text, path, member))
        if not np.isfinite(table.matrix).all():
            raise ValueError("some of its numbers are not finite")
        return table
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, gzip.BadGzipFile) as error:
        raise GraphtextError(f"{path} is not a file of vectors: {error}") from error


def cached_table(key: object, compute: Callable[[], tuple[list[str], Matrix]]) -> VectorTable:
    """Keep names and vectors that are slow to compute in a form that is quick to load."""

    def store(path: Path) -> None:
        names, matrix = compute()
        packed = np.frombuffer("\n".join(names).encode(), np.uint8)
        safetensors.numpy.save_file({"names": packed, "vectors": matrix}, path)

    stored = safetensors.numpy.load_file(cached(f"vectors/{digest(key)[:32]}.safetensors", store))
    return VectorTable.of(stored["names"].tobytes().decode().split("\n"), stored["vectors"])


def _read_archive(path: Path) -> VectorTable:
    with np.load(path, allow_pickle=False) as archive:
        names, matrix = archive.get("words", archive.get("entities")), archive["vectors"]
    if names is None or matrix.ndim != 2 or len(names) != len(matrix):
        raise ValueError("it needs `words` or `entities`, one for each row of `vectors`")
    return VectorTable.of(names.tolist(), matrix)


def _read_text(path: Path, member: str) -> tuple[list[str], Matrix]:
    with _open(path, member) as lines:
        return _parse(progress.track(lines, f"Reading {path.name}"))


def _open(path: Path, member: str) -> IO[bytes] | gzip.GzipFile:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            if not member and len(archive.namelist()) != 1:
                raise ValueError("it holds several files. Unpack it, and name one of them")
            return archive.open(member or archive.namelist()[0])
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _parse(lines: Iterable[bytes]) -> tuple[list[str], Matrix]:
    names: list[str] = []
    rows: list[Matrix] = []
    width = 0
    for number, line in enumerate(lines, start=1):
        # A name may hold spaces, as some of GloVe 840B's do, so the numbers are taken from the end.
        fields = line.rsplit(None, width or -1)
        if not fields:
            continue
        if not width and len(fields) == 2 and fields[1].isdigit():
            width = int(fields[1])  # word2vec's header: the number of words, and the width.
            continue
        width = width or len(fields) - 1
        try:
            names.append(fields[0].decode("utf-8-sig"))
            rows.append(np.array(fields[1:], np.float32).reshape(width or 1))
        except ValueError:
            raise ValueError(f"line {number} is not a UTF-8 word and its numbers") from None
    if not rows:
        raise ValueError("it is empty")
    return names, np.stack(rows)
