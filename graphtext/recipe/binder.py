"""Bind YAML to typed constructors. Nothing is built, and no mistake hides another."""

import json
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from graphtext.errors import unknown
from graphtext.recipe.merge import REMOVED
from graphtext.recipe.problems import KeyPath, Problems
from graphtext.recipe.spec import REQUIRED, Spec, options_of
from graphtext.registry import Part, registry

INVALID: Any = object()
"""Stands in for a value whose problem has been reported."""


class Binder:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems

    def bind(self, annotation: Any, raw: Any, path: KeyPath = ()) -> Any:
        """`raw` as the annotation asks: a spec, a section, a mapping of those, or a plain value."""
        raw = None if raw is REMOVED else raw
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in (Union, UnionType) and len(arguments) == 2 and arguments[1] is NoneType:
            return None if raw is None else self.bind(arguments[0], raw, path)
        if kind := _kind_of(annotation):
            return self._part(kind, raw, path)
        if origin is dict and (_kind_of(arguments[1]) or is_dataclass(arguments[1])):
            return self._entries(arguments[1], raw, path)
        if isinstance(annotation, type) and is_dataclass(annotation):
            if not isinstance(raw, dict):
                return self._fail(path, f"needs keys from: {', '.join(options_of(annotation))}.")
            return annotation(**self._options(annotation, raw, path))
        return self._value(annotation, raw, path)

    def _part(self, kind: str, raw: Any, path: KeyPath) -> Any:
        parts = registry(kind).parts
        options = dict(raw) if isinstance(raw, dict) else {"type": raw}
        if not isinstance(name := options.pop("type", None), str):
            return self._fail(
                path, f"needs a name or a `type`, one of: {', '.join(sorted(parts))}."
            )
        if name not in parts:
            return self._fail(path, f"{unknown(kind, name, parts)} Others need their --plugin.")
        if missing := sorted(getattr(parts[name], "__abstractmethods__", ())):
            return self._fail(path, f"{name} does not yet implement {', '.join(missing)}.")
        return Spec(name, parts[name], self._options(parts[name], options, path))

    def _entries(self, annotation: Any, raw: Any, path: KeyPath) -> Any:
        raw = {} if raw is None else raw
        if not isinstance(raw, dict):
            return self._fail(path, "needs a mapping from names to settings.")
        entries = {}
        for name, entry in raw.items():
            if entry is None:
                others = ", ".join(key for key in raw if raw[key] is not None) or "none"
                message = f"null removes an entry, but none has this name (there are: {others})."
                entries[name] = self._fail((*path, name), message + " Write {} to add one.")
            elif entry is not REMOVED:
                if isinstance(entry, dict) and _kind_of(annotation):
                    entry = {"type": name} | entry
                entries[name] = self.bind(annotation, entry, (*path, name))
        return entries

    def _options(self, cls: type, raw: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        options, values = options_of(cls), {}
        for key in raw:
            if key not in options:
                self._fail((*path, key), unknown("key", key, options))
        for key, option in options.items():
            if key in raw:
                values[key] = self.bind(option.annotation, raw[key], (*path, key))
            elif option.default is REQUIRED:
                values[key] = self._fail((*path, key), "is required.")
            elif isinstance(part := option.default, Part):
                name = registry(part.kind).name_of(type(part))
                values[key] = self._part(part.kind, name, (*path, key))
            else:
                values[key] = option.default
        return values

    def _value(self, annotation: Any, raw: Any, path: KeyPath) -> Any:
        # Strict, but by JSON's rules: a list can be a tuple, while `true` and "1" are no numbers.
        adapter = TypeAdapter(annotation, config=ConfigDict(strict=True, allow_inf_nan=False))
        written = json.dumps(raw, default=lambda removed: None, ensure_ascii=False)
        try:
            return adapter.validate_json(written)
        except ValidationError as error:
            expected = " or ".join(problem["msg"] for problem in error.errors())
            return self._fail(path, f"{expected.replace('Input s', 's')}, not {written[:60]}.")

    def _fail(self, path: KeyPath, message: str) -> Any:
        self._problems.add(path, message)
        return INVALID


def _kind_of(annotation: Any) -> str | None:
    """The kind of part that an annotation such as `Linker` or `Spec[Linker]` asks for."""
    base = get_args(annotation)[0] if get_origin(annotation) is Spec else annotation
    return base.kind if isinstance(base, type) and issubclass(base, Part) else None
