"""The audit sample: rows that `review` draws at random, so that they can speak for the rest.

Each text's digest gives it a place in one fixed random order, and `review` asks for the next texts
in it. So the sample is the start of that order, for as far as it is labelled. It is found again
from the labels alone, however the sheet has been sorted, and whichever columns it has lost.
"""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from graphtext.core.resources.files import digest

ANSWERED = 0.85
"""The share of the drawn texts that a user is expected to label."""
LEAST_LOG_ODDS = 7.0
"""By which a labelled start must be likelier under an audit than by chance."""


@dataclass(frozen=True)
class Audit:
    answered: frozenset[str]
    """The drawn texts that have a label."""
    to_draw: Sequence[str]
    """The unlabelled texts that come next, in order."""

    @classmethod
    def of(cls, texts: Sequence[str], labelled: Set[str]) -> Self:
        """Find the sample among a file's texts. Each copy of a text has a chance of its own."""
        copies = Counter(filter(None, texts))
        ranks = {
            text: min(digest("audit", text, copy) for copy in range(count))
            for text, count in copies.items()
        }
        order = sorted(ranks, key=ranks.__getitem__)
        drawn = _drawn(np.array([text in labelled for text in order]), [copies[t] for t in order])
        to_draw = [text for text in order[drawn:] if text not in labelled]
        return cls(frozenset(order[:drawn]).intersection(labelled), to_draw)


def _drawn(is_labelled: NDArray[np.bool_], copies: Sequence[int]) -> int:
    """Find the change point, by maximum likelihood, up to which the texts have been asked for."""
    if not is_labelled.any():
        return 0
    # Often-repeated texts come early, and are likelier to be labelled with or without an audit.
    strata = np.log2(copies).astype(int)
    by_chance = np.bincount(strata, is_labelled)[strata] / np.bincount(strata)[strata]
    by_chance = by_chance.clip(1e-9, ANSWERED)
    odds = np.where(is_labelled, ANSWERED / by_chance, (1 - ANSWERED) / (1 - by_chance))
    log_odds = np.log(odds).cumsum()
    return int(log_odds.argmax()) + 1 if log_odds.max() >= LEAST_LOG_ODDS else 0
