"""The examples of a data set that is given by its name, or as a .jsonl.gz file."""

import gzip
import json
from pathlib import Path

from graphtext import Example
from graphtext.core.registry import registry

OUT_OF_SCOPE = "oos"
"""CLINC150's label for texts of no class, which its usual task leaves out."""


def read_examples(source: str) -> tuple[str, list[Example]]:
    """Give the set's name and its examples."""
    if not source.endswith(".jsonl.gz"):
        return source, registry("dataset").get(source)().examples()
    with gzip.open(source) as lines:
        rows = [row for row in map(json.loads, lines) if row["label"] != OUT_OF_SCOPE]
    name = Path(source).name.removesuffix(".jsonl.gz")
    return name, [Example(row["text"], row["label"]) for row in rows]
