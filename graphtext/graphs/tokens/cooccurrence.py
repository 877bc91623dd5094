"""TextGSL's co-occurrence edges."""

from typing import Annotated

import numpy as np
from pydantic import Field

from graphtext.core.registry import register
from graphtext.graphs.tokens.edges import Edges, Pairs
from graphtext.text import Document


@register("edges", "cooccurrence")
class Cooccurrence(Edges):
    """Both ways between the tokens that a sliding window holds together."""

    reads_labels = False

    def __init__(self, window: Annotated[int, Field(ge=2)] = 3) -> None:
        self.window = window

    def connect(self, document: Document) -> Pairs:
        size = len(document.words)
        gaps = np.arange(1, min(self.window, size))
        earlier, which = np.nonzero(np.arange(size)[:, None] + gaps < size)
        later = earlier + gaps[which]
        return np.hstack([[earlier, later], [later, earlier]])
