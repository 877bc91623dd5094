"""A corpus graph with one type of node, which documents join by TF-IDF."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count
from typing import Any, ClassVar

import numpy as np
import scipy.sparse
import torch

from graphtext.graphs.builder import Builder, Corpus, Graphs, State
from graphtext.graphs.corpus.shared import SharedGraph
from graphtext.graphs.dgl_graphs import TypedEdges
from graphtext.graphs.pmi import positive_pmi
from graphtext.graphs.tfidf import idf, positions, term_counts
from graphtext.text import Document
from graphtext.text.vectors import Matrix, centre_of, standardise


class CorpusGraph(Builder):
    """A graph over a corpus's terms. A subclass says what they are, and gives their vectors."""

    nodes = "terms"
    node_type: ClassVar[str] = "term"
    edge_type: ClassVar[str | None] = "pmi"
    """None for terms that have no edges among them."""
    window = 5
    min_texts = 1
    """A term in fewer texts than this stays outside the vocabulary."""
    max_share = 1.0
    """A term in a larger share of the texts than this is ignored altogether."""
    vocabulary: list[str]

    @classmethod
    def needs_dgl(cls) -> bool:
        return cls.edge_type is not None

    @abstractmethod
    def terms(self, documents: Sequence[Document]) -> Sequence[Sequence[str]]:
        """Give the terms of each document, in order."""

    @abstractmethod
    def embed(self, terms: Sequence[str]) -> Matrix:
        """Give [terms, width], with zeros for a term that has no vector."""

    def connect(self, sequences: list[list[int]], features: Matrix) -> Any:
        """Give a SciPy sparse matrix of edge weights over the vocabulary: by default, PMI."""
        return positive_pmi(sequences, len(features), self.window)

    def fit(self, corpus: Corpus) -> None:
        texts = self.terms(corpus.documents)
        counts = Counter(term for terms in texts for term in set(terms))
        ceiling = max(self.max_share * len(texts), self.min_texts)
        self.vocabulary = sorted(t for t, n in counts.items() if self.min_texts <= n <= ceiling)
        vectors = self.embed(self.vocabulary)
        centre = centre_of(vectors)
        edges = scipy.sparse.coo_array((len(vectors), len(vectors)))
        if self.edge_type:
            index = positions(self.vocabulary)
            sequences = [[index[term] for term in terms if term in index] for terms in texts]
            edges = self.connect(sequences, standardise(vectors, centre))
        self._adopt(
            {
                "vocabulary": self.vocabulary,
                "ignored": sorted(term for term, n in counts.items() if n > ceiling),
                "idf": idf([counts[term] for term in self.vocabulary], len(texts)),
                "centre": centre,
                **edge_state(edges),
            }
        )

    def transform(self, documents: Sequence[Document], device: torch.device) -> Graphs:
        return self.shared.transform(documents, device)

    def weigh(self, documents: Sequence[Document]) -> tuple[list[str], Any]:
        """Give the terms outside the vocabulary, and sparse TF-IDF with those terms last."""
        texts, known = self.terms(documents), len(self.vocabulary)
        if ignored := set(self._state["ignored"]):
            texts = [[term for term in terms if term not in ignored] for terms in texts]
        distinct = set(chain.from_iterable(texts))
        columns = {term: self._index[term] for term in distinct if term in self._index}
        others = sorted(distinct.difference(columns))
        columns.update(zip(others, count(known)))
        tfidf = term_counts(texts, columns, known + len(others))
        tfidf.data *= self._state["idf"][np.minimum(tfidf.indices, known)]
        return others, tfidf

    def features(self, terms: Sequence[str]) -> Matrix:
        """Centre the terms' vectors, and give them the unit variance that initialisers assume."""
        unit = standardise(self.embed(terms), self._state["centre"])
        return (unit * self.width**0.5).astype(np.float32, copy=False)

    @property
    def edges(self) -> TypedEdges:
        return restored_edges(self._state)

    @property
    def width(self) -> int:
        return len(self._state["centre"])

    @property
    def vocabulary_size(self) -> int:
        return len(self.vocabulary)

    @property
    def edge_types(self) -> list[str]:
        return [self.edge_type] if self.edge_type else []

    def state(self) -> State:
        return dict(self._state)

    def restore(self, state: State) -> None:
        self._adopt(state)

    def _adopt(self, state: Any) -> None:
        keys = "vocabulary", "ignored", "idf", "centre", "edges", "weights"
        self._state = {key: state[key] for key in keys}
        self.vocabulary, self._index = state["vocabulary"], positions(state["vocabulary"])
        relations = {(self.node_type, name, self.node_type): self.edges for name in self.edge_types}
        self.shared = SharedGraph({self.node_type: self}, relations)


def edge_state(weights: Any) -> State:
    """Store a sparse matrix of [targets, sources] as `edges`, sources first, and `weights`."""
    entries = scipy.sparse.coo_array(weights)
    ends = np.stack([entries.col, entries.row]).astype(np.int64)
    return {"edges": ends, "weights": entries.data.astype(np.float32)}


def restored_edges(state: Any) -> TypedEdges:
    sources, targets = torch.tensor(state["edges"])
    return TypedEdges(sources, targets, torch.tensor(state["weights"]))
