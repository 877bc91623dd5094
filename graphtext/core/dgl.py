"""The one place that imports DGL, so that each supported version loads, and quietly."""

import importlib
import os
import platform
import sys
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from graphtext.core.errors import GraphtextError


def require_dgl(user: str) -> None:
    """Refuse, without importing it, if DGL is not installed. `user` names what needs it."""
    if find_spec("dgl") is None:
        raise GraphtextError(
            f"{user} needs DGL, which is not installed here (Python {platform.python_version()}). "
            "DGL is built for Python 3.11 and 3.12: install graphtext with one of those. "
            "The default recipe needs no DGL."
        )


@cache
def import_dgl() -> Any:
    """Import DGL, which takes a second. Parts call this when they first need it."""
    require_dgl("This graph")
    # Without this, DGL's first import prints to standard output and writes to the home folder.
    os.environ.setdefault("DGLBACKEND", "pytorch")
    # DGL 2 imports GraphBolt, whose binaries stop at torch 2.3. Nothing here uses it.
    sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))
    return importlib.import_module("dgl")
