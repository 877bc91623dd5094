"""What a builder is, and what it hands to the model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol, Self

import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext._dgl import dgl
from graphtext.errors import GraphtextError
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


class WithheldLabels(Sequence[int]):
    """In place of labels that are to be cross-validated, which features must not have seen."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        raise GraphtextError(
            "A builder learns from the labels, so cross-validating on them would give a false "
            "estimate. Set solver to gradient, with a loss such as cross_entropy."
        )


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

    @classmethod
    def of_isolated(cls, features: Tensor, vocabulary_size: int = 0) -> Self:
        """Nodes that have no edges, no place in the vocabulary and no document."""
        size, device = len(features), features.device
        return cls(
            lambda: dgl.graph(([], []), num_nodes=size),
            Multigraph.of(Sparse.empty(size, size, device)),
            features,
            torch.full([size], vocabulary_size, device=device),
            Sparse.empty(0, size, device),
        )

    @cached_property
    def graph(self) -> Any:
        """The DGL heterograph, on the CPU. For tokens, `dgl.unbatch` gives one for each text."""
        return self.make_graph()

    @cached_property
    def homogeneous(self) -> Any:
        """The DGL graph that `dgl.nn` layers take: all edges as one, with `weight` and `type`."""
        edges = self.edges.adjacency
        graph = dgl.graph((edges.indices.cpu(), edges.row_indices.cpu()), num_nodes=edges.rows)
        graph.edata.update(weight=edges.values.cpu(), type=self.edges.types.cpu())
        return graph


class Graphs(Protocol):
    """The result of `Builder.transform`."""

    lengths: NDArray[Any]
    """The tokens that each document adds to a batch, or zeros if documents share their nodes."""

    def batch(self, rows: NDArray[Any]) -> Batch:
        """The graph behind the documents at `rows`, in that order."""


class Source(Protocol):
    """What a model reads documents through. A fitted builder is one."""

    def transform(self, documents: Sequence[Document], device: torch.device) -> Graphs: ...


class Builder(Part, ABC):
    """`fit` learns all that is corpus-wide, so a text's graph never depends on texts beside it."""

    kind = "builder"
    supplied = ("vectors",)
    nodes: ClassVar[NodeSet]
    needs: frozenset[Layer] = frozenset()
    learns: ClassVar[bool] = True
    """Whether `fit` reads the corpus's texts at all."""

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

    def node_names(self, document: Document) -> list[str]:
        """For `graphtext draw`: a name for each entry of the document's row of `membership`."""
        return []


def within(state: State, prefix: str) -> State:
    """The state of an inner part, which its owner has stored under `prefix`."""
    return {key.removeprefix(prefix): item for key, item in state.items() if key.startswith(prefix)}
