"""What a fitted model makes of its own corpus, or of a random sample of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from graphtext.model.folding import FoldedModel, Outputs
from graphtext.training import Task

MAX_LABELLED, MAX_UNLABELLED = 20_000, 4096


@dataclass(frozen=True)
class Sample:
    rows: Tensor
    """Of the task's documents, in a random order."""
    outputs: Outputs

    @classmethod
    def of(cls, model: FoldedModel, task: Task) -> Self:
        order = torch.from_numpy(np.random.default_rng(task.seed).permutation(len(task.documents)))
        is_labelled = order < len(task.labels)
        labelled = is_labelled & (is_labelled.cumsum(dim=0) <= MAX_LABELLED)
        unlabelled = ~is_labelled & ((~is_labelled).cumsum(dim=0) <= MAX_UNLABELLED)
        rows = order[labelled | unlabelled]
        return cls(rows, model([task.documents[row] for row in rows.tolist()]))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: Tensor) -> Self:
        return type(self)(self.rows[places], Outputs(*(each[places] for each in self.outputs)))

    def texts(self, task: Task) -> list[str]:
        return [task.documents[row].text for row in self.rows.tolist()]
