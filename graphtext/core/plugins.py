"""Load plugins: those that are installed, and those that the user names."""

import importlib
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from graphtext.core import progress, registry
from graphtext.core.errors import GraphtextError
from graphtext.core.origins import FILES
from graphtext.core.resources.files import digest

ENTRY_POINT_GROUP = "graphtext.plugins"


def load_plugins(plugins: Iterable[str] = ()) -> None:
    """Import the installed plugins, and those named by a Python file's path or as a module."""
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


@cache
def _load_installed() -> None:
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except (Exception, SystemExit) as error:  # Recipes that do not use it should still run.
            _forget(entry.module)
            progress.warn(_failure(entry.name, error))


def _forget(module: str) -> None:
    """Unregister the parts of a module that broke halfway, since they may not work."""
    for each in registry.REGISTRIES.values():
        for name in [name for name, part in each.plugins.items() if part.__module__ == module]:
            del each.plugins[name]


def _failure(plugin: str, error: BaseException) -> str:
    return f"The plugin {plugin} did not load. {type(error).__name__}: {error}"
