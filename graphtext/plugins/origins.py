"""Where a part comes from, and a digest of its code, so that editing it invalidates its work."""

import inspect
import pickle
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from graphtext.resources.files import digest, file_digest

FILES: dict[str, tuple[Path, str]] = {}
"""The path and the source of each plugin file, by the name of its module."""


def is_plugin(part: type) -> bool:
    return _package(part) != "graphtext"


def origin(part: type) -> str:
    """How a user would name it. It holds no folder, since it goes into saved models."""
    if part.__module__ in FILES:
        return FILES[part.__module__][0].name
    if part.__module__ == "__main__":
        return "a script or notebook"
    return _package(part) if is_plugin(part) else "built in"


def source_digest(part: type) -> str:
    """Of the files or packages that define the class and its bases, or of a notebook's code."""
    return digest(
        [
            list(_outline(each, set())) if each.__module__ == "__main__" else _file_digest(each)
            for each in part.__mro__
            if _package(each) not in ("graphtext", "torch", "dgl", *sys.stdlib_module_names)
            or each.__module__ == "__main__"
        ]
    )


def _package(part: type) -> str:
    return part.__module__.partition(".")[0]


@cache
def _file_digest(part: type) -> object:
    if part.__module__ in FILES:
        return digest(FILES[part.__module__][1])
    root = sys.modules.get(_package(part))
    files = [
        file for folder in getattr(root, "__path__", ()) for file in Path(folder).rglob("*.py")
    ]
    files += [Path(root.__file__)] if root and getattr(root, "__file__", None) else []  # type: ignore[arg-type]
    return sorted(map(file_digest, set(files))) or list(_outline(part, set()))


def _outline(value: Any, seen: set[int]) -> Iterator[str]:
    """A notebook has no file, so follow the code, and the functions and values that it names."""
    value = getattr(value, "fget", None) or getattr(value, "__func__", None) or value
    if inspect.isclass(value) or inspect.isfunction(value):
        yield value.__qualname__ if value.__module__ != "__main__" else ""
        if value.__module__ != "__main__" or id(value) in seen:
            return
        seen.add(id(value))
        for name, inner in sorted(_contents(value).items()):
            yield from (name, *_outline(inner, seen))
    elif isinstance(value, CodeType):
        yield from (value.co_code.hex(), *value.co_names, *_outline(value.co_consts, seen))
    elif isinstance(value, set | frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _outline(item, seen)
    elif isinstance(value, str | bytes | int | float | Path | None):
        yield repr(value)
    elif hasattr(value, "__array__") and hasattr(value, "tolist"):
        yield digest(pickle.dumps(value.tolist()).hex())
    else:
        yield type(value).__qualname__


def _contents(value: Any) -> dict[str, Any]:
    if inspect.isclass(value):
        members = vars(value).items()
        return {k: v for k, v in members if callable(v) or not k.startswith(("__", "_abc"))}
    codes, named = [value.__code__], dict[str, Any]()
    for code in codes:  # It grows by the comprehensions and functions within.
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        named |= {n: value.__globals__[n] for n in code.co_names if n in value.__globals__}
    return named | {" code": value.__code__, " defaults": value.__defaults__}
