"""The solver for a frozen tree: only the head is fitted, in one convex step."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor
from torch.nn import functional

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.nn import Model, Objective
from graphtext.nn.parts import Layer
from graphtext.registry import register
from graphtext.training.adaptation import label_shift, self_train
from graphtext.training.inputs import Inputs
from graphtext.training.ridge import Ridge, sharpness
from graphtext.training.solver import Checkpoint, Fit, HeldOut, Solver, Task

FOLDS = 5
ADAPTED_TEXTS = 4096
"""Unlabelled texts that the head is adapted to."""


@dataclass(frozen=True)
class _Candidate:
    choices: tuple[float, ...]
    penalty: float
    names: float
    gram: Tensor
    weights: Tensor
    """[width + 1, classes], fitted on all labels."""
    factor: float
    """From scores to logits."""
    logits: Tensor
    """Of each labelled text, when it is left out."""
    losses: Tensor
    """The total in each fold."""


@register("solver", "linear")
@dataclass
class Linear(Solver):
    """Ridge regression on all labels, with its settings picked by leave-one-out likelihood."""

    needs_validation = False
    needs_losses = False

    penalties: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (0.3, 1.0, 3.0)
    names: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=1)] = (0.0, 0.3, 0.6)
    """How far each class's weights lean towards the vector of its own name."""
    shift: bool = True
    """Whether to move from the classes' shares among the labelled texts to those among the rest."""
    self_training: NonNegativeFloat = 100.0
    """How many labels the model's own guesses for the unlabelled texts are worth, in all."""
    max_unlabelled: NonNegativeInt = 20_000

    @torch.no_grad()
    def fit(self, model: Model, objective: Objective, task: Task) -> Fit:
        if list(model.tree.parameters()):
            raise GraphtextError(
                "The linear solver fits only the head, and this model has other weights to learn. "
                "Set solver to gradient."
            )
        labels = torch.tensor([*task.train_labels, *task.validation_labels])
        inputs = Inputs(task.builders, [*task.documents, *task.class_names], task.device)
        inputs.prime(model, len(task.documents))
        layers = [each for each in model.modules() if isinstance(each, Layer) and each.choices]
        # Each fold is scored under the settings that the others prefer, to keep the estimate fair.
        folds = labels.argsort(stable=True).argsort() % FOLDS
        winners: list[_Candidate] = []
        for choices in progress.track(
            list(product(*(each.choices for each in layers))), "Cross-validating"
        ):
            _choose(layers, choices)
            x = inputs.vectors(model, np.arange(len(labels))).cpu()
            names = inputs.vectors(model, len(task.documents) + np.arange(len(task.class_names)))
            rivals = [*winners, *self._candidates(choices, x, names.cpu(), labels, folds)]
            totals = torch.stack(
                [rival.losses.sum() - functional.pad(rival.losses, (0, 1)) for rival in rivals]
            )
            winners = [rivals[number] for number in totals.argmin(dim=0)]
        best = winners[FOLDS]
        held_out = torch.stack([each.logits for each in winners])[folds, torch.arange(len(labels))]
        _choose(layers, best.choices)
        pool = np.arange(len(labels), len(task.documents))
        sample = np.random.default_rng(task.seed).permutation(pool)[:ADAPTED_TEXTS]
        weights = self._adapted(best, inputs.vectors(model, sample).cpu()) / model.head.scale
        model.head.linear.load_state_dict({"weight": weights[:-1].T, "bias": weights[-1]})
        loss = functional.cross_entropy(held_out, labels).item()
        point = Checkpoint(1, loss, loss, (held_out.argmax(dim=1) == labels).double().mean().item())
        settings = {"penalty": best.penalty, "names": best.names}
        return Fit(point, [point], HeldOut(labels, held_out.float(), "cross-validation"), settings)

    def _candidates(
        self, choices: tuple[float, ...], x: Tensor, names: Tensor, labels: Tensor, folds: Tensor
    ) -> Iterator[_Candidate]:
        ridge, one_hot = Ridge(x), functional.one_hot(labels, len(names)).double()
        # Names are all short phrases, so only their differences tell the classes apart.
        prior = functional.normalize(names - names.mean(dim=0), eps=1e-3).T.double()
        guesses = x.double() @ prior
        scale = 1 / guesses.norm(dim=1).square().mean().sqrt().clamp(min=1e-3)
        for penalty, lean in product(self.penalties, self.names):
            targets = one_hot - lean * scale * guesses
            scores = one_hot - ridge.left_out_errors(targets, penalty)
            weights = ridge.weights(targets, penalty) + functional.pad(
                lean * scale * prior, (0, 0, 0, 1)
            )
            factor = sharpness(scores, labels)
            losses = functional.cross_entropy(factor * scores, labels, reduction="none")
            by_fold = folds.bincount(losses, minlength=FOLDS)
            yield _Candidate(
                choices, penalty, lean, ridge.gram, weights, factor, factor * scores, by_fold
            )

    def _adapted(self, best: _Candidate, x: Tensor) -> Tensor:
        """The head's weights, once it has seen the unlabelled vectors x."""
        logits = best.factor * (x.double() @ best.weights[:-1] + best.weights[-1])
        offsets, weights = label_shift(best.logits, logits) * self.shift, best.weights
        if len(x) and self.self_training:
            curvature = best.gram + best.penalty * torch.eye(len(best.gram))
            guesses = (2 * (logits + offsets)).softmax(dim=1)
            weights = self_train(weights, curvature, x, guesses, self.self_training)
        return best.factor * weights + functional.pad(offsets[None], (0, 0, len(weights) - 1, 0))


def _choose(layers: list[Layer], choices: tuple[float, ...]) -> None:
    for layer, choice in zip(layers, choices, strict=True):
        layer.choice.fill_(choice)
