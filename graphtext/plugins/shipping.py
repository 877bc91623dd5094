"""Send a value to another process, with the plugins that it may need there."""

import pickle
from typing import Any

import cloudpickle

from graphtext.plugins.loading import load_parts, run_file
from graphtext.plugins.origins import FILES, is_plugin
from graphtext.registry import REGISTRIES


def pack(value: Any) -> bytes:
    """Plugin files and a notebook's classes travel whole. Packages must be installed there."""
    parts = [
        (kind, name, part)
        for kind, registry in REGISTRIES.items()
        for name, part in registry.parts.items()
        if is_plugin(part)
    ]
    return pickle.dumps((list(FILES.values()), cloudpickle.dumps((parts, value))))


def unpack(packed: bytes) -> Any:
    files, content = pickle.loads(packed)
    load_parts()
    for path, source in files:
        run_file(path, source)
    parts, value = pickle.loads(content)
    for kind, name, part in parts:
        REGISTRIES[kind].parts[name] = part
    return value
