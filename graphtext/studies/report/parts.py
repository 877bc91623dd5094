"""The reference of parts, as the registries describe them."""

import inspect
from collections.abc import Sequence

from pydantic_core import to_json

from graphtext.core.origins import origin
from graphtext.core.registry import REGISTRIES, Part, Registry, registry
from graphtext.model.recipe.spec import REQUIRED, options_of
from graphtext.studies.report.sheet import Sheet


def kinds(recipes: Sequence[str]) -> Sheet:
    rows = [[k, each.description, ", ".join(each.names)] for k, each in REGISTRIES.items()]
    rows.append(["recipe", "a bundled method or experiment", ", ".join(recipes)])
    return Sheet("", [("kind", ""), ("what it is", ""), ("names", "")], rows)


def parts(of: Registry) -> Sheet:
    rows = []
    for name in of.names:
        part = of.get(name)
        summary = inspect.cleandoc(part.__doc__ or "").partition("\n")[0]
        rows.append([name, summary, _options(part), origin(part)])
    return Sheet("", [(of.kind, ""), ("what it is", ""), ("options", ""), ("origin", "")], rows)


def _options(part: type[Part]) -> str:
    try:
        options = options_of(part)
    except NameError as error:  # One plugin's broken annotation should not hide the other parts.
        return f"(unreadable: {error})"
    return ",\n".join(f"{key}: {_default(option.default)}" for key, option in options.items())


def _default(value: object) -> str:
    if isinstance(value, Part):
        return registry(value.kind).name_of(type(value))
    if value is REQUIRED:
        return "(required)"
    return value if isinstance(value, str) else to_json(value, fallback=str).decode()
