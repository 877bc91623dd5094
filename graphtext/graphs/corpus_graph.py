"""One graph over the terms of a whole corpus, which documents join by TF-IDF."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache, partial
from itertools import chain, count
from typing import Any, ClassVar

import numpy as np
import scipy.sparse
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext._dgl import dgl
from graphtext.graphs.builder import Batch, Builder, Corpus, Graphs, State
from graphtext.graphs.pmi import positive_pmi
from graphtext.graphs.tfidf import idf, positions, term_counts
from graphtext.ops import Multigraph, Sparse
from graphtext.text import Document
from graphtext.text.vectors import Matrix, centre_of, standardise


class CorpusGraph(Builder):
    """A subclass says what a document's terms are and what their vectors are.

    A term outside the fitted vocabulary becomes a node without edges, so it still contributes its
    vector, and changes nothing for other documents.
    """

    nodes = "terms"
    node_type: ClassVar[str] = "term"
    edge_type: ClassVar[str] = "pmi"
    window = 5
    min_texts = 1
    """A term in fewer texts than this stays outside the vocabulary."""
    max_share = 1.0
    """A term in a larger share of the texts than this is ignored altogether."""
    vocabulary: list[str]

    @abstractmethod
    def terms(self, documents: Sequence[Document]) -> Sequence[Sequence[str]]:
        """The terms of each document, in order."""

    @abstractmethod
    def embed(self, terms: Sequence[str]) -> Matrix:
        """[terms, width], with zeros for a term that has no vector."""

    def connect(self, sequences: list[list[int]], features: Matrix) -> Any:
        """A SciPy sparse matrix of edge weights over the vocabulary. By default, positive PMI."""
        return positive_pmi(sequences, len(features), self.window)

    def fit(self, corpus: Corpus) -> None:
        texts = self.terms(corpus.documents)
        counts = Counter(term for terms in texts for term in set(terms))
        ceiling = max(self.max_share * len(texts), self.min_texts)
        self.vocabulary = sorted(t for t, n in counts.items() if self.min_texts <= n <= ceiling)
        self._index = index = positions(self.vocabulary)
        sequences = [[index[term] for term in terms if term in index] for terms in texts]
        vectors = self.embed(self.vocabulary)
        centre = centre_of(vectors)
        edges = scipy.sparse.coo_array(self.connect(sequences, standardise(vectors, centre)))
        self._fitted = _Fitted(
            ignored=sorted(term for term, n in counts.items() if n > ceiling),
            idf=idf([counts[term] for term in self.vocabulary], len(texts)),
            centre=centre,
            edges=np.stack([edges.col, edges.row]).astype(np.int64),
            weights=edges.data.astype(np.float32),
        )

    def transform(self, documents: Sequence[Document], device: torch.device) -> Graphs:
        relation = self.node_type, self.edge_type, self.node_type
        graph = dgl.heterograph(
            {relation: tuple(torch.tensor(self._fitted.edges))},
            {self.node_type: self.vocabulary_size},
        )
        graph.edata["weight"] = torch.tensor(self._fitted.weights)
        others, tfidf = self.weigh(documents, device)
        features = torch.cat([self._features(self.vocabulary, device), others])
        return _SharedGraph(graph, features, tfidf)

    def weigh(self, documents: Sequence[Document], device: torch.device) -> tuple[Tensor, Any]:
        """The features of the terms outside the vocabulary, and sparse TF-IDF with those last."""
        texts, known = self.terms(documents), self.vocabulary_size
        if ignored := set(self._fitted.ignored):
            texts = [[term for term in terms if term not in ignored] for terms in texts]
        distinct = list(set(chain.from_iterable(texts)))
        columns: dict[str, Any] = dict(zip(distinct, map(self._index.get, distinct), strict=True))
        others = sorted(term for term, column in columns.items() if column is None)
        columns.update(zip(others, count(known)))
        tfidf = term_counts(texts, columns, known + len(others))
        tfidf.data *= self._fitted.idf[np.minimum(tfidf.indices, known)]
        return self._features(others, device), tfidf

    @property
    def width(self) -> int:
        return len(self._fitted.centre)

    @property
    def vocabulary_size(self) -> int:
        return len(self.vocabulary)

    @property
    def edge_types(self) -> list[str]:
        return [self.edge_type]

    def state(self) -> State:
        return {"vocabulary": self.vocabulary, **vars(self._fitted)}

    def restore(self, state: Any) -> None:
        self.vocabulary, self._index = state["vocabulary"], positions(state["vocabulary"])
        self._fitted = _Fitted(*(state[field.name] for field in fields(_Fitted)))

    def node_names(self, document: Document) -> list[str]:
        terms = set(self.terms([document])[0]).difference(self._fitted.ignored)
        return sorted(terms, key=lambda term: (self._index.get(term, self.vocabulary_size), term))

    def _features(self, terms: Sequence[str], device: torch.device) -> Tensor:
        """At length sqrt(width), features have the unit variance that initialisers assume."""
        features = standardise(self.embed(terms), self._fitted.centre) * self.width**0.5
        return torch.tensor(features, dtype=torch.float32, device=device)


@dataclass(frozen=True)
class _Fitted:
    ignored: list[str]
    idf: Matrix  # [vocabulary + 1]; the last is for terms outside it, as if seen in one text
    centre: Matrix  # [width]
    edges: NDArray[np.int64]  # [2, edges]: sources, targets
    weights: Matrix  # [edges]


class _SharedGraph:
    """A batch has all the vocabulary's nodes, and those other terms that its documents hold."""

    BLOCK = 256
    """Other terms are padded to a multiple of this, so that most batches reuse an earlier graph."""
    KEPT = 3

    def __init__(self, graph: Any, features: Tensor, tfidf: Any) -> None:
        self._graph, self._features, self._tfidf = graph, features, tfidf
        self._padded = lru_cache(self.KEPT)(partial(_pad, graph, features.device))
        self.lengths = np.zeros(tfidf.shape[0], np.int64)

    def batch(self, rows: NDArray[Any]) -> Batch:
        device, known, tfidf = self._features.device, self._graph.num_nodes(), self._tfidf[rows]
        used = np.r_[:known, np.unique(tfidf.indices[tfidf.indices >= known])]
        others = len(used) - known
        size = len(used) + -others % max(self.BLOCK, 1 << others.bit_length() >> 3)
        graph, edges = self._padded(size)
        features = self._features.index_select(
            0, torch.tensor(np.resize(used, size), device=device)
        )
        terms = torch.arange(size, device=device).clamp(max=known)
        membership = Sparse.of(tfidf.indptr, np.searchsorted(used, tfidf.indices), tfidf.data, size)
        return Batch(lambda: graph, edges, features, terms, membership.to(device))


def _pad(graph: Any, device: torch.device, size: int) -> tuple[Any, Multigraph]:
    graph = dgl.add_nodes(graph, size - graph.num_nodes())
    return graph, Multigraph.of(Sparse.from_dgl(graph)).to(device)
