"""Text classification with graphs.

These are `Classifier`, `run`, and the names a plugin builds on. Each is imported on first use,
because torch and DGL take seconds to load.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphtext._dgl import dgl
    from graphtext.classifier import Classifier
    from graphtext.data import Dataset, Example, Partition, Split
    from graphtext.errors import GraphtextError
    from graphtext.graphs import (
        Batch,
        Builder,
        Corpus,
        CorpusGraph,
        DocumentFeatures,
        Edges,
        Graphs,
        State,
    )
    from graphtext.nn import Encoder, Fusion, Loss, Model, Objective, Readout, Step
    from graphtext.pipeline import Pipeline
    from graphtext.plugins import register
    from graphtext.studying import run
    from graphtext.text import Annotator, Augmenter, Document, Linker, Vectors, VectorTable
    from graphtext.training import Checkpoint, Fit, HeldOut, Inputs, Solver, Task

__all__ = [
    "Annotator",
    "Augmenter",
    "Batch",
    "Builder",
    "Checkpoint",
    "Classifier",
    "Corpus",
    "CorpusGraph",
    "Dataset",
    "Document",
    "DocumentFeatures",
    "Edges",
    "Encoder",
    "Example",
    "Fit",
    "Fusion",
    "Graphs",
    "GraphtextError",
    "HeldOut",
    "Inputs",
    "Linker",
    "Loss",
    "Model",
    "Objective",
    "Partition",
    "Pipeline",
    "Readout",
    "Solver",
    "Split",
    "State",
    "Step",
    "Task",
    "VectorTable",
    "Vectors",
    "dgl",
    "register",
    "run",
]

_HOMES = (
    "errors",
    "plugins",
    "data",
    "text",
    "_dgl",
    "graphs",
    "nn",
    "training",
    "pipeline",
    "classifier",
    "studying",
)


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        module = importlib.import_module(f"graphtext.{home}")
        if name in getattr(module, "__all__", vars(module)):
            return getattr(module, name)
    raise AttributeError(f"module 'graphtext' has no attribute {name!r}")
