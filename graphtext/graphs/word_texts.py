"""TextGCN's graph (Yao, Mao and Luo, 2019): a node for each word and for each text of a corpus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse
import torch
from pydantic import PositiveInt

from graphtext.graphs.builder import Corpus
from graphtext.graphs.corpus_graph import CorpusGraph
from graphtext.graphs.tfidf import positions
from graphtext.registry import register
from graphtext.text import Document
from graphtext.text.vectors import Matrix


@register("builder", "word_texts")
class WordsAndTexts(CorpusGraph):
    """Words joined by positive PMI, and to the corpus's texts by TF-IDF. Nodes have no features.

    A text that is classified, new or not, joins the graph through its words. A saved model holds
    this graph, and so the set of vocabulary words in each text of the corpus.
    """

    def __init__(
        self, window: PositiveInt = 20, min_texts: PositiveInt = 2, content_only: bool = True
    ) -> None:
        self.window, self.min_texts, self.content_only = window, min_texts, content_only

    def terms(self, documents: Sequence[Document]) -> list[Sequence[str]]:
        return [each.content_words if self.content_only else each.words for each in documents]

    def embed(self, terms: Sequence[str]) -> Matrix:
        return np.zeros((len(terms), 1), np.float32)

    def fit(self, corpus: Corpus) -> None:
        super().fit(corpus)
        words, texts, fitted = self.vocabulary_size, len(corpus.documents), self._fitted
        tfidf = self.weigh(corpus.documents, torch.device("cpu"))[1][:, :words]
        links = scipy.sparse.block_array([[None, tfidf.T], [tfidf, None]], format="coo")
        # No word holds a space, so none can be taken for a text's node.
        self.vocabulary += [f"text {number}" for number in range(texts)]
        self._index = positions(self.vocabulary)
        self._fitted = replace(
            fitted,
            idf=np.pad(fitted.idf, (0, texts), "edge"),
            edges=np.hstack([fitted.edges, [links.col, links.row]]),
            weights=np.r_[fitted.weights, links.data],
        )
