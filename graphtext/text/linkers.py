"""Linkers find the entities in a text, and give each entity a vector."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from graphtext.registry import Part, register
from graphtext.text.document import Document, Layer
from graphtext.text.transe import TransE
from graphtext.text.vectors import Matrix, Vectors

NELL_995 = TransE()

_PIECE = re.compile(r"[^\W_]+")


class Linker(Part, ABC):
    kind = "linker"
    supplied = ("vectors",)
    needs: ClassVar[frozenset[Layer]] = frozenset()

    @abstractmethod
    def link(self, documents: Sequence[Document]) -> list[list[str]]:
        """The names of the entities in each document."""

    @abstractmethod
    def embed(self, entities: Sequence[str]) -> Matrix:
        """[entities, width]"""


@register("linker", "nell")
class NameMatch(Linker):
    """The longest runs of whole words that name an entity of the knowledge base."""

    LONGEST = 6  # words

    def __init__(self, entities: Vectors = NELL_995) -> None:
        self.entities = entities

    def link(self, documents: Sequence[Document]) -> list[list[str]]:
        return [list(self._matches(document)) for document in documents]

    def embed(self, entities: Sequence[str]) -> Matrix:
        return self.entities.look_up(entities)

    def _matches(self, document: Document) -> Iterator[str]:
        words, content = _without_punctuation(document)
        find, openers, taken = self.entities.table.find, self._openers, 0
        for start, word in enumerate(words):
            if start < taken or (openers is not None and word not in openers):
                continue
            longest = self.LONGEST if openers is None else openers[word]
            for end in range(min(start + longest, len(words)), start, -1):
                name = " ".join(words[start:end])
                if find(name) is not None and len(name) > 2 and any(content[start:end]):
                    yield name
                    taken = end
                    break

    @cached_property
    def _openers(self) -> dict[str, int] | None:
        """Each word that starts a name, with the length of its longest one."""
        if (names := self.entities.table.names) is None:
            return None
        by_length = sorted((name.split(" ") for name in names), key=len)
        return {words[0]: len(words) for words in by_length if len(words) <= self.LONGEST}


def _without_punctuation(document: Document) -> tuple[list[str], list[bool]]:
    """Names hold none, so "U.S." has to be read as "u s"."""
    words, content = [], []
    for word, is_content in zip(document.words, document.content, strict=True):
        for piece in (word,) if word.isalnum() else _PIECE.findall(word):
            words.append(piece)
            content.append(is_content)
    return words, content


@register("linker", "mentions")
class Mentions(Linker):
    """spaCy's entities and noun phrases, with their mean word vector. Needs no knowledge base."""

    needs = frozenset({"mentions"})

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors

    def link(self, documents: Sequence[Document]) -> list[list[str]]:
        return [self._intact(document) for document in documents]

    def embed(self, entities: Sequence[str]) -> Matrix:
        means = [self.vectors.look_up(entity.split()).mean(axis=0) for entity in entities]
        return np.stack(means) if means else self.vectors.look_up([])

    @staticmethod
    def _intact(document: Document) -> list[str]:
        """An augmenter may have removed some of a mention's words."""
        words = set(document.words)
        return [mention for mention in document.mentions if words.issuperset(mention.split())]
