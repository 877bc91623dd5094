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
from graphtext.training.adaptation import Adaptation
from graphtext.training.inputs import Inputs
from graphtext.training.ridge import Ridge, name_prior, sharpness, solve, with_ones
from graphtext.training.solver import Checkpoint, Fit, HeldOut, Solver, Task

FOLDS = 5
REFITS = 10
"""Folds on which the whole fit is repeated, adaptation included."""
ADAPTED_TEXTS = 4096
"""Unlabelled texts that the head is adapted to."""


@dataclass(frozen=True)
class _Candidate:
    choices: tuple[float, ...]
    penalty: float
    names: float
    x: Tensor
    prior: Tensor
    """[width + 1, classes]: the weights that the penalty pulls towards."""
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
        best, logits = self._select(model, inputs, task, labels)
        pool = np.arange(len(labels), len(task.documents))
        sample = np.random.default_rng(task.seed).permutation(pool)[:ADAPTED_TEXTS]
        unlabelled = with_ones(inputs.vectors(model, sample).cpu())
        weights, adapted = _refit(
            best, labels, Adaptation(unlabelled, self.shift, self.self_training)
        )
        weights /= model.head.scale
        model.head.linear.load_state_dict({"weight": weights[:-1].T, "bias": weights[-1]})
        loss = functional.cross_entropy(logits, labels).item()
        point = Checkpoint(1, loss, loss, (logits.argmax(dim=1) == labels).double().mean().item())
        held_out = HeldOut(labels, logits.float(), "cross-validation", adapted.float())
        return Fit(point, [point], held_out, {"penalty": best.penalty, "names": best.names})

    def _select(
        self, model: Model, inputs: Inputs, task: Task, labels: Tensor
    ) -> tuple[_Candidate, Tensor]:
        """The best settings, and each fold's logits under those that the other folds prefer."""
        layers = [each for each in model.modules() if isinstance(each, Layer) and each.choices]
        folds, winners = _folds(labels, FOLDS), list[_Candidate]()
        grid = list(product(*(each.choices for each in layers)))
        for choices in progress.track(grid, "Cross-validating"):
            _choose(layers, choices)
            x = inputs.vectors(model, np.arange(len(labels))).cpu()
            names = inputs.vectors(model, len(task.documents) + np.arange(len(task.class_names)))
            rivals = [*winners, *self._candidates(choices, x, names.cpu(), labels, folds)]
            totals = torch.stack(
                [rival.losses.sum() - functional.pad(rival.losses, (0, 1)) for rival in rivals]
            )
            winners = [rivals[number] for number in totals.argmin(dim=0)]
        _choose(layers, winners[FOLDS].choices)
        logits = torch.stack([each.logits for each in winners])[folds, torch.arange(len(labels))]
        return winners[FOLDS], logits

    def _candidates(
        self, choices: tuple[float, ...], x: Tensor, names: Tensor, labels: Tensor, folds: Tensor
    ) -> Iterator[_Candidate]:
        ridge, one_hot = Ridge(x), functional.one_hot(labels, len(names)).double()
        guesses = with_ones(x) @ (prior := name_prior(x, names))
        for penalty, lean in product(self.penalties, self.names):
            scores = one_hot - ridge.left_out_errors(one_hot - lean * guesses, penalty)
            factor = sharpness(scores, labels)
            losses = functional.cross_entropy(factor * scores, labels, reduction="none")
            by_fold = folds.bincount(losses, minlength=FOLDS)
            yield _Candidate(
                choices, penalty, lean, x, lean * prior, factor, factor * scores, by_fold
            )


def _refit(best: _Candidate, labels: Tensor, adapt: Adaptation) -> tuple[Tensor, Tensor]:
    """The head's weights from all labels, and each text's logits from a fit without its fold."""
    x, folds = with_ones(best.x), _folds(labels, REFITS)
    errors = functional.one_hot(labels, best.prior.shape[1]) - x @ best.prior
    curvature, pull = x.T @ x + best.penalty * torch.eye(x.shape[1]), x.T @ errors

    def without(out: Tensor) -> Tensor:
        own = curvature - x[out].T @ x[out]
        weights = best.prior + solve(own, pull - x[out].T @ errors[out])
        return adapt(weights, own, best.factor, best.logits[~out])

    logits = torch.empty_like(best.logits)
    for fold in folds.unique():
        logits[folds == fold] = x[folds == fold] @ without(folds == fold)
    return without(folds < 0), logits


def _folds(labels: Tensor, count: int) -> Tensor:
    """Each has its share of each class."""
    return labels.argsort(stable=True).argsort() % count


def _choose(layers: list[Layer], choices: tuple[float, ...]) -> None:
    for layer, choice in zip(layers, choices, strict=True):
        layer.choice.fill_(choice)
