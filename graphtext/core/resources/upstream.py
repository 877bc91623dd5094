"""Files in public repositories, pinned to a commit and a checksum by `upstream.yaml`."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from graphtext.core.resources.download import GITHUB, Download


@cache
def _pins() -> Any:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())


def checksums(source: str) -> dict[str, str]:
    """Give the checksums of a source's files, by path."""
    return _pins()[source]["files"]


def fetch(source: str, path: str) -> Path:
    pin = _pins()[source]
    url = f"{GITHUB}/{pin['repository']}/{pin['commit']}/{path}"
    return Download(url, pin["files"][path]).fetch()
