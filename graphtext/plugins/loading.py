"""Fill the registries: built-in parts, installed plugins, and plugins named by the user."""

import importlib
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from graphtext import progress, registry
from graphtext.errors import GraphtextError
from graphtext.plugins.origins import FILES, source_digest
from graphtext.registry import P
from graphtext.resources.files import digest

ENTRY_POINT_GROUP = "graphtext.plugins"


def register(kind: str, name: str) -> Callable[[type[P]], type[P]]:
    """Make a class available to recipes as `name`. Its typed constructor is its YAML schema."""
    _load_built_in()  # First, so that a clash of names is reported against the plugin.

    def decorate(part: type[P]) -> type[P]:
        registry.registry(kind).add(name, part)
        source_digest(part)  # Now, in case its file is edited while it runs.
        return part

    return decorate


def load_parts(plugins: Iterable[str] = ()) -> None:
    """Register every part. `plugins` are paths of Python files or names of modules."""
    _load_built_in()
    _load_installed()
    for plugin in plugins:
        try:
            if plugin.endswith(".py"):
                path = Path(plugin).resolve()
                run_file(path, decode_source(path.read_bytes()))
            else:
                importlib.import_module(plugin)
        except Exception as error:
            raise GraphtextError(_failure(plugin, error)) from error


def run_file(path: Path, source: str) -> None:
    """Import a plugin file, unless it has been imported as it is now."""
    name = f"graphtext_plugin_{digest(str(path))[:8]}_{path.stem.replace('.', '_')}"
    if FILES.get(name) != (path, source):
        FILES[name] = path, source
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        if str(path.parent) not in sys.path:  # As a script can, it may import the files beside it.
            sys.path.append(str(path.parent))
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del FILES[name]
            _forget(name)
            raise


def _load_built_in() -> None:
    for package in ("data", "text", "graphs", "nn", "training"):
        importlib.import_module(f"graphtext.{package}")


@cache
def _load_installed() -> None:
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except (Exception, SystemExit) as error:  # Recipes that do not use it should still run.
            _forget(entry.module)
            progress.note(f"Warning: {_failure(entry.name, error)}")


def _forget(module: str) -> None:
    """A module that broke halfway may have registered parts that cannot work."""
    for each in registry.REGISTRIES.values():
        for name in [name for name, part in each.parts.items() if part.__module__ == module]:
            del each.parts[name]


def _failure(plugin: str, error: BaseException) -> str:
    return f"The plugin {plugin} did not load. {type(error).__name__}: {error}"
