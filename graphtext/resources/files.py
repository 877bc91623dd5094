"""Find files, identify them by content, and write them whole or not at all."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphtext.errors import GraphtextError


def in_data_folder(*names: str) -> Path | None:
    """The first of `names` that the folder `GRAPHTEXT_DATA` holds."""
    if not (setting := os.environ.get("GRAPHTEXT_DATA")):
        return None
    folder = Path(setting).expanduser()
    if not folder.is_dir():
        raise GraphtextError(f"GRAPHTEXT_DATA is {setting}, which is not a folder.")
    return next((folder / name for name in names if (folder / name).exists()), None)


def locate(name: str) -> Path:
    """A file that a recipe names: from the working directory, or else in `GRAPHTEXT_DATA`."""
    path = Path(name).expanduser()
    found = path if path.exists() else in_data_folder(name)
    if found is None:
        raise GraphtextError(f"There is no file {name}, here or in GRAPHTEXT_DATA.")
    return found


def digest(*values: object) -> str:
    """SHA-256 of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """SHA-256 of a file, or a digest of all the files in a folder."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return digest([(str(file.relative_to(path)), file_digest(file)) for file in files])
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; it becomes `target` only on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
            return
        # No portable call swaps folders, so the earlier one is kept until the new one is in.
        earlier = target.rename(draft.with_name(f"{target.name}.earlier"))
        try:
            draft.rename(target)
        finally:
            if not target.exists():
                earlier.rename(target)
