"""A notebook has no file to identify its code by, so its classes are followed to all they name."""

import inspect
import pickle
from collections.abc import Iterator
from types import CodeType
from typing import Any

import joblib


def outline(part: type, data: bool) -> list[str]:
    """Code and plain constants. With `data`, also objects that the code may change as it runs."""
    seen = set()

    def follow(value: Any) -> Iterator[str]:
        value = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
        if inspect.isclass(value) or inspect.isfunction(value):
            if value.__module__ != "__main__":
                yield value.__qualname__
            elif value not in seen:
                seen.add(value)
                for name, inner in sorted(_contents(value).items()):
                    yield from (name, *follow(inner))
        elif isinstance(value, CodeType):
            yield from (value.co_code.hex(), *value.co_names, *follow(value.co_consts))
        elif isinstance(value, tuple):
            yield from (line for item in value for line in follow(item))
        elif isinstance(value, str | bytes | int | float | None):
            yield repr(value)
        elif data:
            yield _hash(value)

    return list(follow(part))


def _contents(value: Any) -> dict[str, Any]:
    if inspect.isclass(value):
        members = vars(value).items()
        return {k: v for k, v in members if callable(v) or not k.startswith(("__", "_abc"))}
    codes, named = [value.__code__], dict[str, Any]()
    for code in codes:  # It grows by the comprehensions and functions within.
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        named |= {n: value.__globals__[n] for n in code.co_names if n in value.__globals__}
    return named | {" code": value.__code__, " defaults": value.__defaults__}


def _hash(value: Any) -> str:
    try:
        return joblib.hash(value)
    except (pickle.PicklingError, TypeError):  # A module, say, or an open file.
        return getattr(value, "__name__", type(value).__name__)
