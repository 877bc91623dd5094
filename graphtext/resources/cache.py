"""The cache. Entries are keyed by content and settings, and several processes may share them."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

from graphtext.resources.files import atomic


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
