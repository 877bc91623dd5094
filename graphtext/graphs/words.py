"""MISL's statistical graph (Eq. 1)."""

from collections.abc import Sequence

from pydantic import PositiveInt

from graphtext.graphs.corpus_graph import CorpusGraph
from graphtext.registry import register
from graphtext.text import Document, Vectors
from graphtext.text.vectors import Matrix


@register("builder", "words")
class WordGraph(CorpusGraph):
    """The corpus's words with their word vectors, joined by positive PMI."""

    node_type = "word"

    def __init__(
        self,
        vectors: Vectors,
        window: PositiveInt = 5,
        min_texts: PositiveInt = 2,
        content_only: bool = True,
    ) -> None:
        self.vectors, self.window, self.min_texts = vectors, window, min_texts
        self.content_only = content_only

    def terms(self, documents: Sequence[Document]) -> list[Sequence[str]]:
        return [each.content_words if self.content_only else each.words for each in documents]

    def embed(self, terms: Sequence[str]) -> Matrix:
        return self.vectors.look_up(terms)
