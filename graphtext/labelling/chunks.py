"""A table's texts, a bounded number at a time, so that memory stays flat."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from graphtext import progress
from graphtext.classifier import Classifier
from graphtext.pipeline.reading import Reading
from graphtext.tables import Row, Table, text_of

T = TypeVar("T")

ROWS, CHARACTERS = 4096, 2_000_000


def chunks(items: Iterable[T], length: Callable[[T], int]) -> Iterator[list[T]]:
    chunk, size = [], 0
    for item in items:
        chunk.append(item)
        size += length(item)
        if len(chunk) == ROWS or size >= CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def table_chunks(table: Table, columns: Sequence[int]) -> Iterator[tuple[list[Row], list[str]]]:
    """Rows and their texts, under a progress bar."""
    pairs = ((row, text_of(table, row, columns)) for row in table.rows())
    # Counting reads the whole file, so a malformed row is refused before anything is written.
    with progress.task("Labelling", sum(1 for _ in table.rows())) as advance:
        for chunk in chunks(pairs, lambda pair: len(pair[1])):
            yield [row for row, _ in chunk], [text for _, text in chunk]
            advance(len(chunk))


def read(classifier: Classifier, texts: Sequence[str]) -> Reading:
    with progress.hushed():
        return classifier.read(texts)
