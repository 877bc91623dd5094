"""The layout of TextGCN's repository: an index file, and a corpus with a document a line."""

from collections.abc import Iterator

from graphtext.core.resources.upstream import fetch
from graphtext.data.dataset import Example


def index(name: str) -> list[list[str]]:
    """Each document's id, split and label."""
    lines = fetch("textgcn", f"data/{name}.txt").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines]


def examples(name: str, encoding: str) -> Iterator[Example]:
    # Only a line feed ends a document: texts hold the other characters that `splitlines` honours.
    lines = fetch("textgcn", f"data/corpus/{name}.txt").read_bytes().removesuffix(b"\n")
    for text, (_, split, label) in zip(lines.split(b"\n"), index(name), strict=True):
        yield Example(text.decode(encoding).strip(), label, "test" if "test" in split else "train")
