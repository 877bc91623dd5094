"""What a solver is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.graphs import Batch, Builder
from graphtext.nn import Model, Objective
from graphtext.registry import Part
from graphtext.text import Augmenter, Document
from graphtext.training.buckets import buckets


class Inputs:
    """Every graph of a model, for one list of documents."""

    TEXTS, TOKENS = 8192, 16384  # scored at once

    def __init__(
        self, builders: Mapping[str, Builder], documents: Sequence[Document], device: torch.device
    ) -> None:
        self._graphs = {name: each.transform(documents, device) for name, each in builders.items()}
        self.lengths = np.max([graphs.lengths for graphs in self._graphs.values()], axis=0)

    def batch(self, rows: NDArray[Any]) -> dict[str, Batch]:
        return {name: graphs.batch(rows) for name, graphs in self._graphs.items()}

    @torch.no_grad()
    def logits(self, model: Model, rows: NDArray[Any]) -> Tensor:
        model.eval()
        logits = model.head.linear.bias.new_empty(len(rows), model.head.linear.out_features)
        for chunk in buckets(np.arange(len(rows)), self.lengths[rows], self.TEXTS, self.TOKENS):
            logits[chunk] = model(self.batch(rows[chunk]))
        return logits


@dataclass(frozen=True)
class Task:
    """A learning problem. It holds no test label, so none can reach the model."""

    documents: Sequence[Document]
    """Training, then validation, then unlabelled."""
    train_labels: Sequence[int]
    validation_labels: Sequence[int]
    builders: Mapping[str, Builder]
    """Already fitted."""
    augmenters: Sequence[Augmenter]
    device: torch.device
    seed: int
    snapshot: Path | None = None
    """Where to keep the training's state, and to resume from. It belongs to this task alone."""


@dataclass(frozen=True)
class Checkpoint:
    """A point on the learning curve."""

    epoch: int
    train_loss: float
    validation_loss: float
    validation_accuracy: float


@dataclass(frozen=True)
class Fit:
    best: Checkpoint
    history: list[Checkpoint]


class Solver(Part, ABC):
    kind = "solver"

    @abstractmethod
    def fit(self, model: Model, objective: Objective, task: Task) -> Fit:
        """Train the model in place, and leave it with the weights that did best on validation."""
