"""Text classification with graphs.

These are `Classifier`, and the names a plugin builds on. Each is imported on first use, because
torch and DGL take seconds to load.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphtext.classifier import Classifier
    from graphtext.data import Dataset, Example, Partition, Split
    from graphtext.errors import GraphtextError
    from graphtext.graphs import Batch, Builder, Corpus, CorpusGraph, DocumentFeatures, Edges
    from graphtext.nn import Encoder, Fusion, Loss, Readout, Step
    from graphtext.pipeline import Pipeline
    from graphtext.plugins import register
    from graphtext.text import Annotator, Augmenter, Document, Linker, Vectors
    from graphtext.training import Solver

__all__ = [
    "Annotator",
    "Augmenter",
    "Batch",
    "Builder",
    "Classifier",
    "Corpus",
    "CorpusGraph",
    "Dataset",
    "Document",
    "DocumentFeatures",
    "Edges",
    "Encoder",
    "Example",
    "Fusion",
    "GraphtextError",
    "Linker",
    "Loss",
    "Partition",
    "Pipeline",
    "Readout",
    "Solver",
    "Split",
    "Step",
    "Vectors",
    "register",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in (
            "errors",
            "plugins",
            "data",
            "text",
            "graphs",
            "nn",
            "training",
            "pipeline",
            "classifier",
        ):
            module = importlib.import_module(f"graphtext.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module 'graphtext' has no attribute {name!r}")
