"""The training loop."""

import copy
import math
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np
import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch.nn import functional

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.nn import Model, Objective
from graphtext.registry import register
from graphtext.training.sampler import Draw, Sampler
from graphtext.training.solver import Checkpoint, Fit, Solver, Task


@register("solver", "gradient")
@dataclass
class Gradient(Solver):
    """Adam, with early stopping on the validation texts and the best weights restored."""

    lr: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.0
    epochs: PositiveInt = 100
    batch_size: PositiveInt | None = 64
    """Labelled texts in a step; None for all of them."""
    unlabelled: NonNegativeInt = 0
    """Further texts in a step, for the losses that need no labels."""
    copies: PositiveInt = 4
    """Augmented copies kept of each text."""
    monitor: Literal["accuracy", "loss"] = "accuracy"
    validate_every: PositiveInt = 1
    patience: PositiveInt | None = None
    """Epochs without improvement after which to stop; None to run them all."""

    def fit(self, model: Model, objective: Objective, task: Task) -> Fit:
        sampler = Sampler(
            task,
            self.batch_size,
            self.unlabelled if objective.needs_unlabelled else 0,
            self.copies if objective.needs_augmented else 0,
        )
        labels = torch.tensor([*task.train_labels, *task.validation_labels], device=task.device)
        validation = np.arange(len(task.train_labels), len(labels))
        parameters = [*model.parameters(), *objective.parameters()]
        optimiser = torch.optim.Adam(
            parameters, self.lr, weight_decay=self.weight_decay, fused=True
        )

        def step(draw: Draw) -> float:
            z = model.tree(sampler.inputs.batch(np.concatenate([draw.texts, draw.copies])))
            vectors, augmented = z.split([len(draw.texts), len(draw.copies)])
            loss = objective(model.head, vectors, augmented, labels[draw.labelled])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            return _finite(loss.item(), "training")

        def validate(epoch: int, train_loss: float) -> Checkpoint:
            logits, truth = sampler.inputs.logits(model, validation), labels[validation]
            loss = _finite(functional.cross_entropy(logits, truth).item(), "validation")
            accuracy = (logits.argmax(dim=1) == truth).sum().item() / len(truth)
            return Checkpoint(epoch, train_loss, loss, accuracy)

        history: list[Checkpoint] = []
        for epoch in progress.track(range(1, self.epochs + 1), "Training"):
            model.train()
            train_loss = fmean(step(draw) for draw in sampler.epoch())
            if epoch % self.validate_every and epoch < self.epochs:
                continue
            history.append(validate(epoch, train_loss))
            best = min(history, key=self._shortfall)
            if best is history[-1]:
                weights = copy.deepcopy(model.state_dict())
            elif self.patience and epoch - best.epoch >= self.patience:
                break
        model.load_state_dict(weights)
        return Fit(best, history)

    def _shortfall(self, point: Checkpoint) -> tuple[float, float]:
        """Lower is better. Loss breaks ties of accuracy, which are common on few texts."""
        return (
            -point.validation_accuracy if self.monitor == "accuracy" else 0,
            point.validation_loss,
        )


def _finite(loss: float, name: str) -> float:
    if not math.isfinite(loss):
        raise GraphtextError(f"The {name} loss became {loss}. Lower solver.lr or a loss's weight.")
    return loss
