"""What a solver is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.graphs import Batch, Builder
from graphtext.nn import Model, Objective
from graphtext.registry import Part
from graphtext.text import Augmenter, Document


class Inputs:
    """Every graph of a model, for one list of documents."""

    CHUNK = 8192  # documents scored at once

    def __init__(
        self, builders: Mapping[str, Builder], documents: Sequence[Document], device: torch.device
    ) -> None:
        self._graphs = {name: each.transform(documents, device) for name, each in builders.items()}

    def batch(self, rows: NDArray[Any]) -> dict[str, Batch]:
        return {name: graphs.batch(rows) for name, graphs in self._graphs.items()}

    @torch.no_grad()
    def logits(self, model: Model, rows: NDArray[Any]) -> Tensor:
        model.eval()
        chunks = np.split(rows, range(self.CHUNK, len(rows), self.CHUNK))
        return torch.cat([model(self.batch(chunk)) for chunk in chunks])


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
