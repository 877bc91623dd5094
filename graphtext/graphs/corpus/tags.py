"""MISL's linguistic graph (Eq. 3)."""

from collections.abc import Sequence

import numpy as np
from pydantic import PositiveInt

from graphtext.core.registry import register
from graphtext.graphs.corpus.graph import CorpusGraph
from graphtext.text import Document
from graphtext.text.vectors import Matrix


@register("builder", "tags")
class TagGraph(CorpusGraph):
    """The corpus's part-of-speech tags, one-hot, joined by positive PMI."""

    node_type = "tag"
    reads_labels = False
    needs = frozenset({"tags"})

    def __init__(self, window: PositiveInt = 5) -> None:
        self.window = window

    def terms(self, documents: Sequence[Document]) -> list[Sequence[str]]:
        return [document.tags for document in documents]

    def embed(self, terms: Sequence[str]) -> Matrix:
        return np.equal.outer(np.array(terms, str), np.array(self.vocabulary, str)).astype("f4")
