"""A folder of text files, with a subfolder for each class."""

from collections.abc import Iterator
from pathlib import Path

from graphtext.core.errors import GraphtextError
from graphtext.core.resources.files import visible_files
from graphtext.data.tables.table import Options, Row, Table
from graphtext.data.tables.text_file import TextFile

_TEXT_SUFFIXES = "", ".txt", ".text", ".md"


def read_folder(folder: Path, options: Options) -> Table:
    """Files beside the subfolders are unlabelled. Hidden files are passed over."""
    paths = visible_files(folder)
    texts = [path for path in paths if path.suffix.lower() in _TEXT_SUFFIXES]
    if not texts:
        raise GraphtextError(f"{folder} holds no .txt or .parquet files.")
    if all(len(path.parts) > 2 for path in texts):
        raise GraphtextError(
            f"The texts in {folder} are more than one folder deep, so their classes are unclear. "
            f"Name the folder that holds the class folders, such as {folder / texts[0].parts[0]}."
        )

    def rows() -> Iterator[Row]:
        for number, path in enumerate(texts, start=1):
            text = "".join(TextFile(folder / path, str(folder / path), options.encoding).lines())
            yield Row(number, [path.as_posix(), text, path.parts[0] if path.parent.parts else None])

    others = len(paths) - len(texts)
    remarks = [f"{others} files that are not text are left out"] if others else []
    return Table(str(folder), ["file", "text", "label"], rows, remarks=remarks)
