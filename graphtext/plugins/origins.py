"""Where a part comes from, and a digest of its code, so that editing it invalidates its work."""

import sys
from pathlib import Path

from graphtext.plugins.outline import outline
from graphtext.resources.files import digest, file_digest

FILES: dict[str, tuple[Path, str]] = {}
"""The path and the source of each plugin file, by the name of its module."""

_DIGEST = "__graphtext_digest__"
_LIBRARIES = {"torch", "dgl", *sys.stdlib_module_names} - {"__main__"}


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
    """Of the class and its bases as they were registered, and of a notebook's code as it is now."""
    own = [each for each in part.__mro__ if is_plugin(each) and _package(each) not in _LIBRARIES]
    if _DIGEST not in vars(part):  # On the class, so that it goes to workers with a notebook's.
        setattr(part, _DIGEST, digest(list(map(_definition, own))))
    typed = [outline(each, data=False) for each in own if each.__module__ == "__main__"]
    return digest(vars(part)[_DIGEST], typed)


def _package(part: type) -> str:
    return part.__module__.partition(".")[0]


def _definition(part: type) -> object:
    """The class's file or whole package or, if it has neither, its outline."""
    if part.__module__ in FILES:
        return digest(FILES[part.__module__][1])
    root = sys.modules.get(_package(part))
    files = {
        file for folder in getattr(root, "__path__", ()) for file in Path(folder).rglob("*.py")
    }
    files.add(Path(getattr(root, "__file__", None) or ""))
    return sorted(map(file_digest, filter(Path.is_file, files))) or outline(part, data=True)
