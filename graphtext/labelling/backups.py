"""People correct labels in the files that `predict` writes, so an edited one is kept."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, filterfalse
from pathlib import Path

from graphtext import progress
from graphtext.resources.cache import cache_folder
from graphtext.resources.files import atomic, digest, file_digest


@contextmanager
def keeping_edits(path: Path | None) -> Iterator[None]:
    """Around a write. What is at the path is first copied, unless it is as this last left it."""
    if path is None:
        yield
        return
    record = cache_folder() / "outputs" / digest(str(path.resolve()))[:32]
    ours = record.read_text() if record.exists() else None
    edited = path.is_file() and path.stat().st_size and file_digest(path) != ours
    backup = Path(shutil.copy2(path, _free_name(path))) if edited else None
    try:
        yield
    except BaseException:
        if backup:  # A failed write leaves the file itself whole.
            backup.unlink()
        raise
    with atomic(record) as draft:
        draft.write_text(file_digest(path))
    if backup:
        progress.note(f"The earlier {path.name} may hold work of yours, so it is kept as {backup}")


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"backup-{number}-{path.name}") for number in count(1))
    return next(filterfalse(Path.exists, names))
