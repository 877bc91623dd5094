"""Find files, and identify them by content."""

import hashlib
import json
import os
from pathlib import Path

from graphtext.core.errors import GraphtextError


def in_data_folder(*names: str) -> Path | None:
    """Find the first of `names` that the folder `GRAPHTEXT_DATA` holds."""
    if not (setting := os.environ.get("GRAPHTEXT_DATA")):
        return None
    folder = Path(setting).expanduser()
    if not folder.is_dir():
        raise GraphtextError(f"GRAPHTEXT_DATA is {setting}, which is not a folder.")
    return next((folder / name for name in names if (folder / name).exists()), None)


def locate(name: str) -> Path:
    """Find a file that a recipe names: from the working directory, or else in `GRAPHTEXT_DATA`."""
    path = Path(name).expanduser()
    found = path if path.exists() else in_data_folder(name)
    if found is None:
        raise GraphtextError(f"There is no file {name}, here or in GRAPHTEXT_DATA.")
    return found


def visible_files(folder: Path) -> list[Path]:
    """List the files at any depth, as relative paths, without hidden files and folders."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if not any(part.startswith(".") for part in path.parts)]


def digest(*values: object) -> str:
    """Give the SHA-256 of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """Give the SHA-256 of a file, or a digest of a folder's visible files.

    Hidden ones, such as a download's metadata, differ between copies of the same model.
    """
    if path.is_dir():
        return digest([(file.as_posix(), file_digest(path / file)) for file in visible_files(path)])
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
