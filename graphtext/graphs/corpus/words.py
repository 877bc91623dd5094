"""A corpus's words: as MISL's statistical graph (Eq. 1), or with no edges."""

from collections.abc import Sequence

from pydantic import PositiveInt

from graphtext.core.registry import register
from graphtext.graphs.corpus.graph import CorpusGraph
from graphtext.text import Document, Vectors
from graphtext.text.vectors import Matrix


@register("builder", "words")
class WordGraph(CorpusGraph):
    """The corpus's words with their word vectors, joined by positive PMI."""

    node_type = "word"
    reads_labels = False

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
        return words_of(documents, self.content_only)

    def embed(self, terms: Sequence[str]) -> Matrix:
        return self.vectors.look_up(terms)


@register("builder", "bag_of_words")
class BagOfWords(WordGraph):
    """The corpus's words with their word vectors, and no edges."""

    edge_type = None

    def __init__(
        self, vectors: Vectors, min_texts: PositiveInt = 2, content_only: bool = True
    ) -> None:
        super().__init__(vectors, min_texts=min_texts, content_only=content_only)


def words_of(documents: Sequence[Document], content_only: bool) -> list[Sequence[str]]:
    return [each.content_words if content_only else each.words for each in documents]
