"""What a builder is, and what it hands to the model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.ops import Sparse
from graphtext.registry import Part
from graphtext.text import Document, Layer

NodeSet = Literal["terms", "documents"]
"""What a branch has one vector for: the terms of a corpus graph, or whole documents."""

State = dict[str, NDArray[Any] | list[str]]
"""What a builder has learned, in types that are saved without pickle."""


@dataclass(frozen=True)
class Corpus:
    """The documents that a model may learn from: training, then validation, then unlabelled."""

    documents: Sequence[Document]
    labels: Sequence[int]
    """The classes of the training documents alone."""


@dataclass(frozen=True)
class Batch:
    """The graph behind some documents. Its tensors are on the model's device."""

    graph: Any
    """The DGL graph, on the CPU."""
    adjacency: Sparse
    """[nodes, nodes]: the same edges with their weights, in the form that `ops` reads."""
    features: Tensor
    """[nodes, width]"""
    terms: Tensor
    """[nodes]: each node's place in the vocabulary, or the vocabulary's size if it has none."""
    membership: Sparse
    """[documents, nodes]: how much each node counts in each document."""


class Graphs(Protocol):
    """The result of `Builder.transform`."""

    def batch(self, rows: NDArray[Any]) -> Batch:
        """The graph behind the documents at `rows`, in that order."""


class Builder(Part, ABC):
    """`fit` learns all that is corpus-wide, so a text's graph never depends on texts beside it."""

    kind = "builder"
    supplied = ("vectors",)
    nodes: ClassVar[NodeSet]
    needs: frozenset[Layer] = frozenset()

    @abstractmethod
    def fit(self, corpus: Corpus) -> None: ...

    @abstractmethod
    def transform(self, documents: Sequence[Document], device: torch.device) -> Graphs: ...

    @property
    @abstractmethod
    def width(self) -> int:
        """The width of the node features, once fitted."""

    @property
    @abstractmethod
    def vocabulary_size(self) -> int: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> None: ...
