"""Send a value to another process, with the plugins that it may need there."""

import pickle
from typing import Any

import cloudpickle

from graphtext.core.origins import FILES
from graphtext.core.plugins import load_plugins, run_file
from graphtext.core.registry import REGISTRIES


def pack(value: Any) -> bytes:
    """Serialise a value. Plugin files and a notebook's classes travel with it; packages do not."""
    parts = [
        (kind, name, part)
        for kind, registry in REGISTRIES.items()
        for name, part in registry.plugins.items()
    ]
    return pickle.dumps((list(FILES.values()), cloudpickle.dumps((parts, value))))


def unpack(packed: bytes) -> Any:
    files, content = pickle.loads(packed)
    load_plugins()
    for path, source in files:
        run_file(path, source)
    parts, value = pickle.loads(content)
    for kind, name, part in parts:
        REGISTRIES[kind].plugins[name] = part
    return value
