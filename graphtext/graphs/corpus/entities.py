"""MISL's knowledge graph (the unnumbered equation before Eq. 5)."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import scipy.sparse
from pydantic import Field, PositiveInt

from graphtext.core.registry import register
from graphtext.graphs.corpus.graph import CorpusGraph
from graphtext.text import Document, Linker
from graphtext.text.neighbours import nearest
from graphtext.text.vectors import Matrix


@register("builder", "entities")
class EntityGraph(CorpusGraph):
    """The entities that a linker finds, each joined to its nearest by positive cosine."""

    node_type, edge_type = "entity", "cosine"
    reads_labels = False

    def __init__(
        self,
        linker: Linker,
        neighbours: PositiveInt = 10,
        min_texts: PositiveInt = 2,
        max_share: Annotated[float, Field(gt=0, le=1)] = 0.05,
    ) -> None:
        self.linker, self.needs = linker, linker.needs
        self.neighbours, self.min_texts, self.max_share = neighbours, min_texts, max_share

    def terms(self, documents: Sequence[Document]) -> list[list[str]]:
        return self.linker.link(documents)

    def embed(self, terms: Sequence[str]) -> Matrix:
        return self.linker.embed(terms)

    def connect(self, sequences: list[list[int]], features: Matrix) -> Any:
        """A_ij = max(cos(x_i, x_j), 0), kept where either node is among the other's nearest."""
        cosines, near = nearest(features, self.neighbours)
        rows, ranks = np.nonzero(cosines > 0)
        entries = cosines[rows, ranks], (rows, near[rows, ranks])
        edges = scipy.sparse.csr_array(entries, shape=(len(features), len(features)))
        return edges.maximum(edges.T)
