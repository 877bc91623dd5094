"""What to label next, and which labels to check. It reads the labels given now, not the model's."""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from graphtext import ops
from graphtext.core.resources import memo
from graphtext.data.labels import limit_classes
from graphtext.data.splits import stable_sample
from graphtext.data.texts import normalise
from graphtext.graphs import Batch
from graphtext.model.predictions import Predictions
from graphtext.model.predictor import Predictor
from graphtext.model.trust.audit import Audit
from graphtext.model.trust.next_labels import most_informative
from graphtext.text import Document
from graphtext.training import Inputs
from graphtext.training.ridge import Ridge, name_prior, with_ones
from graphtext.training.target import Target

MAX_CANDIDATES = 20_000
PENALTY = 3.0
"""Of the ridge regression that judges labels. It is stiff, so that wrong ones sway it little."""
NAME_WEIGHTS = 0.0, 0.2, 0.4
"""Of the prior that points each class at its name."""


@dataclass(frozen=True)
class Suggestion:
    row: int
    label: Any


@dataclass(frozen=True)
class Review:
    """Both lists start with the row that most deserves a look. Rows are positions in the texts."""

    to_label: list[Suggestion]
    to_check: list[Suggestion]


def review(
    predictor: Predictor,
    texts: Sequence[str],
    labels: Sequence[Any],
    count: int,
    suspects: int | None,
    confirmed: Set[int],
) -> Review:
    """Pick `count` texts to label, and labels to check, of which no `confirmed` row is one.

    `suspects` is by default a tenth of the labels, from 5 to 50.
    """
    texts = list(map(normalise, texts))
    labelled = [row for row, text in enumerate(texts) if text and labels[row] is not None]
    seen = {"", *(texts[row] for row in labelled)}
    unlabelled = {text: row for text, row in _first_rows(texts).items() if text not in seen}
    drawn = Audit.of(texts, seen).to_draw[: count // 2]
    others = sorted(unlabelled.keys() - drawn, key=unlabelled.__getitem__)
    others = [others[n] for n in stable_sample(others, MAX_CANDIDATES)]
    pool = [unlabelled[text] for text in (*drawn, *others)]
    if not labelled and not pool:
        return Review([], [])
    classes = list(dict.fromkeys(labels[row] for row in labelled))
    limit_classes(classes)
    given = torch.tensor([classes.index(labels[row]) for row in labelled], dtype=torch.int64)
    names = [str(label).replace("_", " ") for label in classes]
    with memo.using(memo.Mode.STORE):
        chosen = [texts[row] for row in (*labelled, *pool)]
        documents = predictor.featuriser.annotate([*chosen, *names])
        vectors = _vectors(predictor, documents, given)
        guesses = predictor.read_documents(documents[len(labelled) : len(chosen)])
    x, candidates, named = vectors.split([len(labelled), len(pool), len(names)])
    picks = _picks(x, candidates, guesses, len(drawn), count, predictor.card.classless_share)
    suggested = guesses.labels
    most = min(max(5, len(labelled) // 10), 50) if suspects is None else suspects
    doubted = _doubted(x, given, named) if len(classes) > 1 else []
    to_check = [Suggestion(labelled[n], classes[other]) for n, other in doubted]
    return Review(
        [Suggestion(pool[n], suggested[n]) for n in picks],
        [each for each in to_check if each.row not in confirmed][:most],
    )


def _picks(
    x: Tensor, candidates: Tensor, guesses: Predictions, drawn: int, count: int, classless: float
) -> list[int]:
    """Order texts of no class first, and then informative and random ones by turns.

    The first `drawn` candidates are the random ones. Whoever stops early has done some of each.
    """
    rest = torch.arange(drawn, len(candidates))
    unfamiliar = rest[~guesses.familiar[rest]]
    wanted = min(math.ceil(classless * count), count - drawn)
    evenly = torch.ones(len(unfamiliar))
    first = unfamiliar[most_informative(x, candidates[unfamiliar], evenly, wanted)]
    rest = rest[~torch.isin(rest, first)]
    doubts = ((1 - guesses.confidences).sqrt() * guesses.familiar)[rest]
    informative = rest[most_informative(x, candidates[rest], doubts, count - drawn - len(first))]
    turns = chain.from_iterable(zip_longest(informative.tolist(), range(drawn)))
    return [*first.tolist(), *(place for place in turns if place is not None)]


def _first_rows(texts: Sequence[str]) -> dict[str, int]:
    return {texts[row]: row for row in reversed(range(len(texts)))}


def _doubted(x: Tensor, labels: Tensor, names: Tensor) -> list[tuple[int, int]]:
    """Find the texts that the other labels put in another class, and that class, worst first."""
    target = Target(range(len(names)))
    one_hot = target.indicators(labels)
    ridge, prior = Ridge(x), with_ones(x) @ name_prior(x, names)
    errors = (ridge.left_out_errors(one_hot - weight * prior, PENALTY) for weight in NAME_WEIGHTS)
    scores = one_hot - min(errors, key=lambda each: float(each.square().sum()))
    rivals, order = target.decide(scores), (scores * one_hot).sum(dim=1).argsort(stable=True)
    # Left out, the only example of a class has nothing to vouch for it.
    doubted = (rivals != labels) & (labels.bincount()[labels] > 1)
    return [(n, int(rivals[n])) for n in order[doubted[order]].tolist()]


def _vectors(predictor: Predictor, documents: Sequence[Document], labels: Tensor) -> Tensor:
    """Learned layers remember their labels, wrong ones too, so then the inputs are used."""
    inputs, rows = (
        Inputs(predictor.featuriser.builders, documents, predictor.device),
        np.arange(len(documents)),
    )
    if list(predictor.model.tree.parameters()):
        views = [functional.normalize(view).cpu() for view in inputs.run(_pooled, rows)]
        if (
            x := torch.cat([_explained_variance(view, labels) * view for view in views], dim=1)
        ).any():
            return functional.normalize(x)
    return functional.normalize(inputs.vectors(predictor.model.tree, rows)).cpu()


def _pooled(batches: dict[str, Batch]) -> list[Tensor]:
    return [ops.spmm(batch.membership, batch.features) for batch in batches.values()]


def _explained_variance(view: Tensor, labels: Tensor) -> float:
    """Give the share of the labels' variance that the view explains, and a little at least."""
    if len(labels.unique()) < 2:
        return 1.0
    one_hot = functional.one_hot(labels).double()
    errors = Ridge(view[: len(labels)]).left_out_errors(one_hot, PENALTY)
    return max(0.01, 1 - float(errors.square().mean() / one_hot.var(dim=0).mean()))
