"""What a builder is, and what it hands to the model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol

import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.ops import Multigraph, Sparse
from graphtext.registry import Part
from graphtext.text import Document, Layer

NodeSet = Literal["terms", "tokens", "documents"]
"""What a branch has one vector for: a corpus graph's terms, the texts' tokens, or whole texts."""

State = dict[str, NDArray[Any] | list[str]]
"""What a builder has learned, in types that are saved without pickle."""


@dataclass(frozen=True)
class Corpus:
    """The documents that a model may learn from: training, then validation, then unlabelled."""

    documents: Sequence[Document]
    labels: Sequence[int]
    """The classes of the training documents alone."""
    device: torch.device = torch.device("cpu")  # noqa: RUF009


@dataclass(frozen=True)
class Batch:
    """The graph behind some documents. Its tensors are on the model's device."""

    make_graph: Callable[[], Any]
    edges: Multigraph
    """The edges of `graph`, with their weights and types, in the form that `ops` reads."""
    features: Tensor
    """[nodes, width]"""
    terms: Tensor
    """[nodes]: each node's place in the vocabulary, or the vocabulary's size if it has none."""
    membership: Sparse
    """[documents, nodes]: how much each node counts in each document. Tokens are in order."""

    @cached_property
    def graph(self) -> Any:
        """The DGL heterograph, on the CPU. For tokens, `dgl.unbatch` gives one for each text."""
        return self.make_graph()


class Graphs(Protocol):
    """The result of `Builder.transform`."""

    lengths: NDArray[Any]
    """The tokens that each document adds to a batch, or zeros if documents share their nodes."""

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

    @property
    @abstractmethod
    def edge_types(self) -> list[str]:
        """The names behind the numbers in `Batch.edges.types`."""

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> None: ...


def within(state: State, prefix: str) -> State:
    """The state of an inner part, which its owner has stored under `prefix`."""
    return {key.removeprefix(prefix): item for key, item in state.items() if key.startswith(prefix)}
