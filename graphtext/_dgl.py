"""The one place that imports DGL, so that both supported versions load, and quietly."""

import os
import sys
from types import ModuleType

# Without this, DGL's first import prints to standard output and writes to the home folder.
os.environ.setdefault("DGLBACKEND", "pytorch")
# DGL 2.1.0 imports GraphBolt, whose binaries stop at torch 2.2. Nothing here uses it.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))

import dgl  # noqa: E402

__all__ = ["dgl"]
