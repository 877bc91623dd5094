"""Where a part comes from, and a digest of its code, so that editing it invalidates its work."""

import re
import sys
from functools import cache
from pathlib import Path

from graphtext.core.outline import outline
from graphtext.core.resources.files import digest, file_digest

FILES: dict[str, tuple[Path, str]] = {}
"""The path and the source of each plugin file, by the name of its module."""

_DIGEST = "__graphtext_digest__"
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *from graphtext\.(?!core\b)([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
_LIBRARIES = {"torch", "dgl", *sys.stdlib_module_names} - {"__main__"}


def is_plugin(part: type) -> bool:
    return _package(part) != "graphtext"


def origin(part: type) -> str:
    """Name the part's source as a user would, without its folder, for saved models."""
    if part.__module__ in FILES:
        return FILES[part.__module__][0].name
    if part.__module__ == "__main__":
        return "a script or notebook"
    return _package(part) if is_plugin(part) else "built in"


def source_digest(part: type) -> str:
    """Digest the class and its bases as they were registered, and a notebook's code as it is."""
    classes = [each for each in part.__mro__ if _package(each) not in _LIBRARIES]
    if _DIGEST not in vars(part):  # On the class, so that it goes to workers with a notebook's.
        setattr(part, _DIGEST, digest(list(map(_definition, classes))))
    typed = [outline(each, data=False) for each in classes if each.__module__ == "__main__"]
    return digest(vars(part)[_DIGEST], typed)


@cache
def module_digest(module: str) -> str:
    """Digest one of this package's modules, with all that it imports from outside `core`."""
    modules = [module.removeprefix("graphtext.")]
    for name in modules:  # It grows by what each one imports.
        modules += sorted(_imports(name).difference(modules))
    return digest([_source(name) for name in modules])


@cache
def _imports(module: str) -> set[str]:
    found = set()
    for package, names in _IMPORT.findall(_source(module)):
        found |= {package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    return set(filter(_source, found))


@cache
def _source(module: str) -> str:
    """Read a module as it was when it was first needed. It is empty if there is no such module."""
    path = _PACKAGE.joinpath(*module.split("."))
    files = path.with_suffix(".py"), path / "__init__.py"
    # Names differ by case even where files do not: `ops.Sparse` is no module.
    return "".join(file.read_text("utf-8") for file in files if module.islower() and file.is_file())


def _package(part: type) -> str:
    return part.__module__.partition(".")[0]


def _definition(part: type) -> object:
    """Identify a class by its module, file or package or, if it has none, by its outline."""
    if not is_plugin(part):
        return module_digest(part.__module__)
    if part.__module__ in FILES:
        return digest(FILES[part.__module__][1])
    root = sys.modules.get(_package(part))
    files = {
        file for folder in getattr(root, "__path__", ()) for file in Path(folder).rglob("*.py")
    }
    files.add(Path(getattr(root, "__file__", None) or ""))
    return sorted(map(file_digest, filter(Path.is_file, files))) or outline(part, data=True)
