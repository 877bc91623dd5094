"""TextGCN's graph (Yao, Mao and Luo, 2019): a node for each word and for each text of a corpus."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from pydantic import PositiveInt

from graphtext.core.registry import register
from graphtext.graphs.builder import Corpus
from graphtext.graphs.corpus.graph import CorpusGraph
from graphtext.graphs.corpus.words import words_of
from graphtext.text import Document
from graphtext.text.vectors import Matrix


@register("builder", "word_texts")
class WordsAndTexts(CorpusGraph):
    """Words joined by positive PMI, and to the corpus's texts by TF-IDF. Nodes have no features.

    A text that is classified, new or not, joins the graph through its words. A saved model holds
    this graph, and so the set of vocabulary words in each text of the corpus.
    """

    reads_labels = False

    def __init__(
        self, window: PositiveInt = 20, min_texts: PositiveInt = 2, content_only: bool = True
    ) -> None:
        self.window, self.min_texts, self.content_only = window, min_texts, content_only

    def terms(self, documents: Sequence[Document]) -> list[Sequence[str]]:
        return words_of(documents, self.content_only)

    def embed(self, terms: Sequence[str]) -> Matrix:
        return np.zeros((len(terms), 1), np.float32)

    def fit(self, corpus: Corpus) -> None:
        super().fit(corpus)
        state: Any = self.state()
        texts = len(corpus.documents)
        tfidf = self.nodes_.tfidf(corpus.documents)
        links = scipy.sparse.block_array([[None, tfidf.T], [tfidf, None]], format="coo")
        # No word holds a space, so none can be taken for a text's node.
        state["vocabulary"] = [*self.vocabulary, *(f"text {number}" for number in range(texts))]
        state["idf"] = np.pad(state["idf"], (0, texts), "edge")
        state["edges"] = np.hstack([state["edges"], [links.col, links.row]])
        state["weights"] = np.r_[state["weights"], links.data]
        self.restore(state)
