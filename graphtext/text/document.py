"""An annotated text."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Any, Literal, Self

Layer = Literal["tags", "mentions"]
"""Annotation beyond words. It is computed only if a part names it in its `needs`."""


@dataclass(slots=True)
class Document:
    """A text's tokens. Word-level augmenters change the tokens and leave `text` as it was."""

    text: str
    words: Sequence[str]
    """In lower case, with punctuation and without white space."""
    content: Sequence[bool]
    """Whether each word is neither a stop word nor punctuation."""
    tags: Sequence[str] = ()
    """The part of speech of each word."""
    mentions: Sequence[str] = ()
    """Named entities and noun phrases, each as its content words joined by spaces."""

    def __post_init__(self) -> None:
        # A corpus repeats few distinct strings many times.
        self.words = tuple(map(sys.intern, self.words))
        self.tags = tuple(map(sys.intern, self.tags))

    @property
    def content_words(self) -> list[str]:
        return list(compress(self.words, self.content))

    def layers(self) -> dict[str, Any]:
        """Every field but the text."""
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}

    def keep(self, mask: Sequence[bool]) -> Self:
        """A copy with only the words at which `mask` is true."""
        return replace(
            self,
            words=tuple(compress(self.words, mask)),
            content=tuple(compress(self.content, mask)),
            tags=tuple(compress(self.tags, mask)),
        )
