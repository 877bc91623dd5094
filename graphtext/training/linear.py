"""The solver for a frozen tree: only the head is fitted, in one convex step."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import Tensor

from graphtext.core import progress
from graphtext.core.errors import GraphtextError
from graphtext.core.registry import register
from graphtext.nn import Branch, Model, Objective
from graphtext.nn.parts import Layer
from graphtext.training.adaptation import Adaptation
from graphtext.training.inputs import Inputs
from graphtext.training.ridge import Ridge, inverse_temperature, name_prior, solve, with_ones
from graphtext.training.solver import Checkpoint, Fit, HeldOut, Solver, Task
from graphtext.training.target import Target

OUTER_FOLDS = 5
"""Of the nested cross-validation, in which each fold is scored under the others' settings."""
REFITS = 10
"""Folds on which the whole fit is repeated, adaptation included."""
ADAPTED_TEXTS = 4096
"""Unlabelled texts that the head is adapted to."""


@dataclass(frozen=True)
class _Candidate:
    tree: Branch
    penalty: float
    name_weight: float
    x: Tensor
    prior: Tensor
    """[width + 1, classes]: the weights that the penalty pulls towards."""
    inverse_temperature: float
    logits: Tensor
    """Of each labelled text, when it is left out."""
    fold_losses: Tensor


@register("solver", "linear")
@dataclass
class LinearSolver(Solver):
    """Ridge regression on all labels, with its settings picked by leave-one-out likelihood."""

    needs_validation = False
    needs_losses = False

    penalties: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (0.3, 1.0, 3.0)
    names: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=1)] = (0.0, 0.3, 0.6)
    """Weights of the prior that points each class at the vector of its own name."""
    shift: bool = True
    """Whether to correct for label shift between the labelled texts and the rest."""
    self_training: NonNegativeFloat = 100.0
    """The weight of all pseudo-labels together, in labels."""
    max_unlabelled: NonNegativeInt = 20_000

    @torch.no_grad()
    def fit(self, model: Model, objective: Objective, task: Task) -> Fit:
        if list(model.tree.parameters()):
            raise GraphtextError(
                "The linear solver fits only the head, and this model has other weights to learn. "
                "Set solver to gradient."
            )
        target, labels = task.target, task.labels
        inputs = Inputs(task.builders, [*task.documents, *task.class_names], task.device)
        best, logits = self._select(model.tree, inputs, task)
        pool = np.arange(len(labels), len(task.documents))
        sample = np.random.default_rng(task.seed).permutation(pool)[:ADAPTED_TEXTS]
        unlabelled = with_ones(inputs.vectors(best.tree, sample).cpu())
        adaptation = Adaptation(target, unlabelled, self.shift, self.self_training)
        weights, adapted = _refit(best, target, labels, adaptation)
        weights /= model.head.scale
        model.tree = best.tree
        model.head.linear.load_state_dict({"weight": weights[:-1].T, "bias": weights[-1]})
        loss = target.losses(logits, labels).mean().item()
        point = Checkpoint(1, loss, loss, target.is_right(logits, labels).double().mean().item())
        held_out = HeldOut(labels, logits.float(), "cross-validation", adapted.float())
        return Fit(point, [point], held_out, {"penalty": best.penalty, "names": best.name_weight})

    def _select(self, tree: Branch, inputs: Inputs, task: Task) -> tuple[_Candidate, Tensor]:
        """Find the best candidate, and each text's logits by nested cross-validation."""
        labelled = np.arange(len(task.labels))
        class_names = len(task.documents) + np.arange(len(task.class_names))
        folds = _folds(task.labels, OUTER_FOLDS)
        winners: list[_Candidate] = []  # without each fold in turn, and then with all of them
        for alternative in progress.track(list(_alternatives(tree)), "Cross-validating"):
            x = inputs.vectors(alternative, labelled).cpu()
            names = inputs.vectors(alternative, class_names).cpu()
            rivals = [*winners, *self._candidates(alternative, x, names, task, folds)]
            losses = torch.stack([rival.fold_losses for rival in rivals])
            totals = losses.sum(dim=1, keepdim=True)
            best = torch.cat([totals - losses, totals], dim=1).argmin(dim=0)
            winners = [rivals[number] for number in best]
        logits = torch.stack([each.logits for each in winners])[folds, labelled]
        return winners[-1], logits

    def _candidates(
        self, tree: Branch, x: Tensor, names: Tensor, task: Task, folds: Tensor
    ) -> Iterator[_Candidate]:
        ridge, indicators = Ridge(x), task.target.indicators(task.labels)
        unit_prior = name_prior(x, names)
        prior_scores = with_ones(x) @ unit_prior
        for penalty, weight in product(self.penalties, self.names):
            errors = ridge.left_out_errors(indicators - weight * prior_scores, penalty)
            scores = indicators - errors
            factor = inverse_temperature(task.target, scores, task.labels)
            logits = factor * scores
            losses = folds.bincount(task.target.losses(logits, task.labels), OUTER_FOLDS)
            yield _Candidate(tree, penalty, weight, x, weight * unit_prior, factor, logits, losses)


def _alternatives(tree: Branch) -> Iterator[Branch]:
    """Yield the tree with each combination of its layers' alternatives."""
    layers = [each for each in tree.modules() if isinstance(each, Layer)]
    for substitutes in product(*(layer.alternatives() for layer in layers)):
        yield tree.with_layers(dict(zip(layers, substitutes, strict=True)))


def _refit(
    best: _Candidate, target: Target, labels: Tensor, adapt: Adaptation
) -> tuple[Tensor, Tensor]:
    """Fit the head's weights on all labels, and each text's logits without its fold."""
    x, folds = with_ones(best.x), _folds(labels, REFITS)
    errors = target.indicators(labels) - x @ best.prior
    hessian, gradient = x.T @ x + best.penalty * torch.eye(x.shape[1]), x.T @ errors

    def without(out: Tensor) -> Tensor:
        own = hessian - x[out].T @ x[out]
        weights = best.prior + solve(own, gradient - x[out].T @ errors[out])
        return adapt(weights, own, best.inverse_temperature, best.logits[~out])

    logits = torch.empty_like(best.logits)
    for fold in folds.unique():
        logits[folds == fold] = x[folds == fold] @ without(folds == fold)
    return without(folds < 0), logits


def _folds(labels: Tensor, count: int) -> Tensor:
    """Assign stratified folds."""
    return labels.argsort(stable=True).argsort() % count
