"""Identify the code behind a recipe's plugins, so that editing one invalidates what it made."""

import inspect
import marshal
from pathlib import Path

from graphtext.recipe.spec import specs_in
from graphtext.resources.files import digest, file_digest


def plugin_digests(plan: object) -> dict[str, str]:
    """A digest of the source of each part in `plan` that is not built in."""
    return {
        f"{spec.part.kind} {spec.name}": _source_digest(spec.part)
        for spec in specs_in(plan)
        if spec.part.__module__.partition(".")[0] != "graphtext"
    }


def _source_digest(part: type) -> str:
    if file := getattr(inspect.getmodule(part), "__file__", None):
        return file_digest(Path(file))
    methods = filter(inspect.isfunction, vars(part).values())  # A notebook's class has no file.
    return digest([marshal.dumps(method.__code__).hex() for method in methods])
