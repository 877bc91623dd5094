"""Synonym replacement."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from pydantic import PositiveInt

from graphtext.core.registry import register
from graphtext.text.augmenters import Augmenter, Rate
from graphtext.text.document import Document
from graphtext.text.neighbours import nearest
from graphtext.text.vectors import Vectors, centre_of, standardise


class Replacement(Augmenter):
    """Replaces each content word that has synonyms with probability `rate`, and at least one."""

    rate: float

    @abstractmethod
    def look_up(self, words: list[str]) -> dict[str, list[str]]:
        """Synonyms for the corpus's words, which come most frequent first."""

    def fit(self, documents: Sequence[Document]) -> None:
        counts = Counter(word for document in documents for word in document.content_words)
        self.synonyms = self.look_up([word for word, _ in counts.most_common()])

    def __call__(self, document: Document, rng: Random) -> Document | None:
        words = list(document.words)
        candidates = [position for position, word in enumerate(words) if self.synonyms.get(word)]
        if not candidates or not self.rate:
            return None
        chosen = [position for position in candidates if rng.random() < self.rate]
        for position in chosen or [rng.choice(candidates)]:
            words[position] = rng.choice(self.synonyms[words[position]])
        return replace(document, words=words)


@register("augmenter", "synonyms")
class VectorSynonyms(Replacement):
    """Replace words with one of their nearest words in the corpus, by word vector."""

    CANDIDATES = 10_000  # Only so many frequent words can be synonyms, so the search stays linear.

    def __init__(
        self,
        vectors: Vectors,
        rate: Rate = 0.3,
        neighbours: PositiveInt = 5,
        min_cosine: Rate = 0.5,
    ) -> None:
        self.vectors, self.rate = vectors, rate
        self.neighbours, self.min_cosine = neighbours, min_cosine

    def look_up(self, words: list[str]) -> dict[str, list[str]]:
        words = [word for word in words if word in self.vectors]
        vectors = self.vectors.look_up(words)
        vectors = standardise(vectors, centre_of(vectors))
        cosines, rows = nearest(vectors, self.neighbours, among=self.CANDIDATES)
        return {
            word: [words[row] for row in near[close]]
            for word, near, close in zip(words, rows, cosines >= self.min_cosine, strict=True)
        }
