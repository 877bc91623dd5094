"""The batches of an epoch: labelled texts, some unlabelled ones, and an augmented copy of each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphtext import progress
from graphtext.text.augmenters import augment
from graphtext.training.solver import Inputs, Task


@dataclass(frozen=True)
class Draw:
    """Rows of `Sampler.inputs`."""

    labelled: NDArray[Any]
    texts: NDArray[Any]
    """The labelled rows, then the unlabelled ones."""
    copies: NDArray[Any]
    """One for each text, or none."""


class Sampler:
    """Copies are made once, `copies` of each text, so that a step builds no graph."""

    def __init__(self, task: Task, batch_size: int | None, unlabelled: int, copies: int) -> None:
        self._rng = np.random.default_rng(task.seed)
        self._labelled, self._originals = len(task.train_labels), len(task.documents)
        self._steps = math.ceil(self._labelled / (batch_size or self._labelled))
        self._unlabelled = min(unlabelled, self._originals - self._labelled)
        self._copies = copies
        documents = list(task.documents)
        if copies:
            sources, rng = documents[: None if unlabelled else self._labelled], Random(task.seed)
            for augmenter in task.augmenters:
                augmenter.fit(task.documents)
            for source in progress.track(sources, "Augmenting texts"):
                documents += [augment(source, task.augmenters, rng) for _ in range(copies)]
        with progress.task("Mapping texts to graphs"):
            self.inputs = Inputs(task.builders, documents, task.device)

    def epoch(self) -> Iterator[Draw]:
        rng, pool = self._rng, self._originals - self._labelled
        for labelled in np.array_split(rng.permutation(self._labelled), self._steps):
            others = self._labelled + rng.choice(pool, self._unlabelled, replace=False)
            texts = np.concatenate([labelled, others])
            yield Draw(labelled, texts, self._copies_of(texts))

    def _copies_of(self, rows: NDArray[Any]) -> NDArray[Any]:
        if not self._copies:
            return rows[:0]
        which = self._rng.integers(self._copies, size=len(rows))
        return self._originals + rows * self._copies + which
