"""Cache one small value for each text, compressed, in a database for each setting."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import Any

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.resources.cache import cached
from graphtext.resources.files import digest

_bypassed = ContextVar("bypassed", default=False)


@contextmanager
def bypassed() -> Iterator[None]:
    """Compute every value afresh, and store none, as timing needs."""
    token = _bypassed.set(True)
    try:
        yield
    finally:
        _bypassed.reset(token)


def cached_by_text(
    texts: Sequence[str],
    compute: Callable[[list[str]], Iterable[Any]],
    *,
    settings: object,
    description: str,
    chunk: int,
    store: bool = True,
) -> Iterable[Any]:
    """`cached_bytes` for values that JSON can hold."""
    values = cached_bytes(
        texts,
        lambda missing: (json.dumps(value).encode() for value in compute(missing)),
        settings=settings,
        description=description,
        chunk=chunk,
        store=store,
    )
    return map(json.loads, values)


def cached_bytes(
    keys: Sequence[str],
    compute: Callable[[list[str]], Iterable[bytes]],
    *,
    settings: object,
    description: str,
    chunk: int,
    store: bool = True,
) -> Iterable[bytes]:
    """A value for each key. `compute` gets those that are not yet stored under `settings`.

    What it yields is committed a chunk at a time, so an interruption loses one chunk at most.
    With `store` false, nothing is written.
    """
    if _bypassed.get():
        return compute(list(keys))
    path = cached(f"memos/{digest(settings)[:32]}.sqlite", _create_table)
    try:
        with closing(sqlite3.connect(path, timeout=120)) as database:
            stored = {key: _look_up(database, key) for key in keys}
            if missing := [key for key, value in stored.items() if value is None]:
                with progress.task(description, len(missing)) as advance:
                    results = zip(missing, map(zlib.compress, compute(missing)), strict=True)
                    while finished := dict(islice(results, chunk)):
                        if store:
                            _insert(database, finished)
                        stored |= finished
                        advance(len(finished))
    except sqlite3.DatabaseError as error:
        raise GraphtextError(
            f"The cache file {path} cannot be used ({error}). It is safe to delete."
        ) from error
    return (zlib.decompress(stored[key]) for key in keys)


def _create_table(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE entry (key TEXT PRIMARY KEY, value BLOB NOT NULL)")


def _insert(database: sqlite3.Connection, values: dict[str, bytes]) -> None:
    rows = [(digest(key), value) for key, value in values.items()]
    with database:
        database.executemany("INSERT OR IGNORE INTO entry VALUES (?, ?)", rows)


def _look_up(database: sqlite3.Connection, key: str) -> Any:
    row = database.execute("SELECT value FROM entry WHERE key = ?", (digest(key),)).fetchone()
    return row and row[0]
