"""A fourth corpus view for MISL."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

import graphtext


@graphtext.register("builder", "word_clusters")
class WordClusters(graphtext.CorpusGraph):
    """Topics, as clusters of word vectors, joined by positive PMI. Rare words share their nodes."""

    node_type = "topic"

    def __init__(self, vectors: graphtext.Vectors, topics: PositiveInt = 200) -> None:
        self.vectors, self.topics = vectors, topics

    def fit(self, corpus: graphtext.Corpus) -> None:
        points = np.unique(normalize(self.vectors.look_up(self._words(corpus.documents))), axis=0)
        clusters = KMeans(min(self.topics, len(points)), max_iter=20, random_state=0).fit(points)
        self.centres = normalize(clusters.cluster_centers_)
        super().fit(corpus)

    def terms(self, documents: Sequence[graphtext.Document]) -> list[list[str]]:
        words = self._words(documents)
        nearest = (self.vectors.look_up(words) @ self.centres.T).argmax(axis=1)
        topic = dict(zip(words, map(str, nearest), strict=True))
        return [[topic[word] for word in each.content_words if word in topic] for each in documents]

    def embed(self, terms: Sequence[str]) -> NDArray[np.float32]:
        return self.centres[list(map(int, terms))]

    def state(self) -> graphtext.State:
        return super().state() | {"centres": self.centres}

    def restore(self, state: Any) -> None:
        super().restore(state)
        self.centres = state["centres"]

    def _words(self, documents: Sequence[graphtext.Document]) -> list[str]:
        words = {word for document in documents for word in document.content_words}
        return sorted(word for word in words if word in self.vectors)
