"""MISL's statistical graph (Eq. 1)."""

from collections.abc import Sequence

from pydantic import PositiveInt

from graphtext.graphs.corpus_graph import CorpusGraph
from graphtext.registry import register
from graphtext.text import Document, Vectors
from graphtext.text.vectors import Matrix


@register("builder", "words")
class WordGraph(CorpusGraph):
    """The corpus's content words with their word vectors, joined by positive PMI."""

    node_type = "word"

    def __init__(
        self, vectors: Vectors, window: PositiveInt = 5, min_texts: PositiveInt = 2
    ) -> None:
        self.vectors, self.window, self.min_texts = vectors, window, min_texts

    def terms(self, documents: Sequence[Document]) -> list[list[str]]:
        return [document.content_words for document in documents]

    def embed(self, terms: Sequence[str]) -> Matrix:
        return self.vectors.look_up(terms)
