"""The cache. Entries are keyed by content and settings, and several processes may share them."""

import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.resources.files import atomic, digest


def cache_folder() -> Path:
    setting = os.environ.get("GRAPHTEXT_CACHE")
    folder = Path(setting).expanduser() if setting else platformdirs.user_cache_path("graphtext")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds the words of users' texts.
    return folder


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file or folder `name` in the cache. If it is missing, one process calls `make` for it."""
    target = cache_folder() / name
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.exists():
                with atomic(target) as draft:
                    make(draft)
    return target


def cached_by_text(
    texts: Sequence[str],
    compute: Callable[[list[str]], Sequence[Any]],
    *,
    settings: object,
    description: str,
    chunk: int,
) -> list[Any]:
    """One JSON value for each text, computing only those not yet stored under `settings`.

    Each chunk is committed as it is finished, so an interruption loses one chunk at most.
    """
    path = cached(f"texts/{digest(settings)[:32]}.sqlite", _create_table)
    try:
        with closing(sqlite3.connect(path, timeout=120)) as database:
            stored = {text: _look_up(database, text) for text in texts}
            if missing := [text for text, value in stored.items() if value is None]:
                with progress.task(description, len(missing)) as advance:
                    for start in range(0, len(missing), chunk):
                        batch = missing[start : start + chunk]
                        stored.update(zip(batch, map(json.dumps, compute(batch)), strict=True))
                        with database:
                            rows = [(digest(text), stored[text]) for text in batch]
                            database.executemany("INSERT OR IGNORE INTO entry VALUES (?, ?)", rows)
                        advance(len(batch))
    except sqlite3.DatabaseError as error:
        raise GraphtextError(
            f"The cache file {path} cannot be used ({error}). It is safe to delete."
        ) from error
    return [json.loads(stored[text]) for text in texts]


def _create_table(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE entry (key TEXT PRIMARY KEY, value TEXT NOT NULL)")


def _look_up(database: sqlite3.Connection, text: str) -> Any:
    row = database.execute("SELECT value FROM entry WHERE key = ?", (digest(text),)).fetchone()
    return row and row[0]
