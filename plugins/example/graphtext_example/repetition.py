"""A fourth type of edge for TextGSL."""

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt

import graphtext


@graphtext.register("edges", "repetition")
class Repetition(graphtext.Edges):
    """Both ways between a word and its next use, however far off. Words match by their start.

    Semantic edges join only different words, so nothing else carries context between the uses.
    """

    def __init__(self, letters: PositiveInt = 6) -> None:
        self.letters = letters

    def connect(self, document: graphtext.Document) -> NDArray[np.int64]:
        last: dict[str, int] = {}
        pairs = []
        for position, word in enumerate(document.words):
            if (stem := word[: self.letters]) in last:
                pairs += [(last[stem], position), (position, last[stem])]
            last[stem] = position
        return np.array(pairs, np.int64).reshape(-1, 2).T
