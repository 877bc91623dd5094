"""Fill the registries: built-in parts, installed plugins, and plugins named by the user."""

import importlib
import importlib.util
import inspect
import marshal
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from graphtext import progress, registry
from graphtext.errors import GraphtextError
from graphtext.registry import P
from graphtext.resources.files import digest, file_digest

ENTRY_POINT_GROUP = "graphtext.plugins"


def register(kind: str, name: str) -> Callable[[type[P]], type[P]]:
    """Make a class available to recipes as `name`. Its typed constructor is its YAML schema."""
    _load_built_in()  # First, so that a clash of names is reported against the plugin.
    return registry.register(kind, name)


def load_parts(plugins: Iterable[str] = ()) -> None:
    """Register every part. `plugins` are paths of Python files or names of modules."""
    _load_built_in()
    _load_installed()
    for plugin in plugins:
        try:
            if plugin.endswith(".py"):
                _import_file(Path(plugin).resolve())
            else:
                importlib.import_module(plugin)
        except Exception as error:
            raise GraphtextError(_failure(plugin, error)) from error


def is_plugin(part: type) -> bool:
    return part.__module__.partition(".")[0] != "graphtext"


def source_digest(part: type) -> str:
    """Identify a plugin's code, so that editing it invalidates what it made."""
    if file := getattr(inspect.getmodule(part), "__file__", None):
        return file_digest(Path(file))
    methods = filter(inspect.isfunction, vars(part).values())  # A notebook's class has no file.
    return digest([marshal.dumps(method.__code__).hex() for method in methods])


def _load_built_in() -> None:
    for package in ("data", "text", "graphs", "nn", "training"):
        importlib.import_module(f"graphtext.{package}")


@cache
def _load_installed() -> None:
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:  # Recipes that do not use this plugin should still run.
            progress.note(f"Warning: {_failure(entry.name, error)}")


@cache
def _import_file(path: Path) -> None:
    name = f"graphtext_plugin_{len(sys.modules)}_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def _failure(plugin: str, error: Exception) -> str:
    return f"The plugin {plugin} did not load. {type(error).__name__}: {error}"
