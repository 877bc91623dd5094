"""Parquet."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from graphtext.errors import GraphtextError
from graphtext.tables.cells import as_typed
from graphtext.tables.table import Added, Answers, Row, Table

_BATCH = 8192


def read_parquet(path: Path, name: str) -> Table:
    def batches() -> Iterator[pa.RecordBatch]:
        try:
            with pq.ParquetFile(path) as file:
                yield pa.RecordBatch.from_pylist([], file.schema_arrow)
                yield from file.iter_batches(_BATCH)
        except (pa.ArrowException, OSError) as error:
            raise GraphtextError(f"{name} is not a whole Parquet file: {error}") from error

    def rows() -> Iterator[Row]:
        tuples = (zip(*(c.to_pylist() for c in batch.columns), strict=True) for batch in batches())
        return (Row(*pair) for pair in enumerate(chain.from_iterable(tuples), start=1))

    def extend(out: Path, names: Added, answers: Answers) -> None:
        added = _added_fields(names)
        kept = [n for n, name in enumerate(source.names) if name not in names]
        schema = pa.schema([*map(source.field, kept), *added], source.metadata)
        with pq.ParquetWriter(out, schema) as writer:
            for batch in batches():
                cells = [cells for _, cells in islice(answers, len(batch))]
                new = [
                    pa.array([row[n] for row in cells], each.type) for n, each in enumerate(added)
                ]
                writer.write(pa.record_batch([*map(batch.column, kept), *new], schema))

    source = next(batches()).schema
    return Table(name, source.names, rows, extenders={".parquet": extend})


def write_parquet(path: Path, table: Table, names: Added, answers: Answers) -> None:
    """Cells from other formats are stored as text, which keeps them as they were typed."""
    schema = pa.schema([*((name, pa.string()) for name in table.keys), *_added_fields(names)])
    with pq.ParquetWriter(path, schema) as writer:
        while chunk := list(islice(answers, _BATCH)):
            rows = [
                [*(c if c is None else as_typed(c) for c in row.cells), *new] for row, new in chunk
            ]
            writer.write(pa.record_batch(list(zip(*rows, strict=True)), schema))


def _added_fields(names: Added) -> list[pa.Field]:
    types = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    return [pa.field(name, types[kind]) for name, kind in names.items()]
