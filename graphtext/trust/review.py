"""What to label next, and which labels to check. It reads the labels given now, not the model's."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from graphtext import ops
from graphtext.data.arguments import limit_classes
from graphtext.data.splits import stable_sample
from graphtext.graphs import Batch
from graphtext.pipeline import Pipeline
from graphtext.text import Document
from graphtext.training import Inputs
from graphtext.training.ridge import Ridge, name_prior, with_ones
from graphtext.trust.next_labels import most_informative

MAX_CANDIDATES = 20_000
PENALTY = 3.0
"""Of the ridge regression that judges labels. It is stiff, so that wrong ones sway it little."""
NAMES = 0.0, 0.2, 0.4
"""How far it may lean towards the classes' names."""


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
    pipeline: Pipeline,
    texts: Sequence[str],
    labels: Sequence[Any],
    count: int,
    suspects: int | None,
    confirmed: Set[int],
) -> Review:
    """`suspects` is by default a tenth of the labels, from 5 to 50. No `confirmed` row is one."""
    labelled = [row for row, text in enumerate(texts) if text.strip() and labels[row] is not None]
    seen = {"", *(texts[row].strip() for row in labelled)}
    pool = sorted(row for text, row in _first_rows(texts).items() if text not in seen)
    pool = [pool[n] for n in stable_sample([texts[row] for row in pool], MAX_CANDIDATES)]
    if not labelled and not pool:
        return Review([], [])
    classes = list(dict.fromkeys(labels[row] for row in labelled))
    limit_classes(classes)
    given = torch.tensor([classes.index(labels[row]) for row in labelled], dtype=torch.int64)
    names = [str(label).replace("_", " ") for label in classes]
    documents = pipeline.annotate([*(texts[row] for row in (*labelled, *pool)), *names])
    sizes = [len(labelled), len(pool), len(names)]
    x, candidates, named = _vectors(pipeline, documents, given).split(sizes)
    reading = pipeline.read(documents[len(labelled) :][: len(pool)])
    confidences, guesses = reading.logits.softmax(dim=1).max(dim=1)
    picks = most_informative(x, candidates, (1 - confidences).sqrt() * reading.familiar, count)
    most = min(max(5, len(labelled) // 10), 50) if suspects is None else suspects
    doubted = _doubted(x, given, named) if len(classes) > 1 else []
    to_check = [Suggestion(labelled[n], classes[other]) for n, other in doubted]
    return Review(
        [Suggestion(pool[n], pipeline.classes[guesses[n]]) for n in picks],
        [each for each in to_check if each.row not in confirmed][:most],
    )


def _first_rows(texts: Sequence[str]) -> dict[str, int]:
    return {texts[row].strip(): row for row in reversed(range(len(texts)))}


def _doubted(x: Tensor, labels: Tensor, names: Tensor) -> list[tuple[int, int]]:
    """The texts that the other labels put in another class, with that class, worst fit first."""
    one_hot = functional.one_hot(labels, len(names)).double()
    ridge, guesses = Ridge(x), with_ones(x) @ name_prior(x, names)
    errors = (ridge.left_out_errors(one_hot - lean * guesses, PENALTY) for lean in NAMES)
    scores = one_hot - min(errors, key=lambda each: float(each.square().sum()))
    rivals, order = scores.argmax(dim=1), (scores * one_hot).sum(dim=1).argsort(stable=True)
    # Left out, the only example of a class has nothing to vouch for it.
    doubted = (rivals != labels) & (labels.bincount()[labels] > 1)
    return [(n, int(rivals[n])) for n in order[doubted[order]].tolist()]


def _vectors(pipeline: Pipeline, documents: Sequence[Document], labels: Tensor) -> Tensor:
    """Learned layers remember their labels, wrong ones too, so then the inputs are used."""
    inputs, rows = Inputs(pipeline.builders, documents, pipeline.device), np.arange(len(documents))
    if list(pipeline.model.tree.parameters()):
        views = [functional.normalize(view).cpu() for view in inputs.run(_pooled, rows)]
        if (x := torch.cat([_worth(view, labels) * view for view in views], dim=1)).any():
            return functional.normalize(x)
    return functional.normalize(inputs.vectors(pipeline.model, rows)).cpu()


def _pooled(batches: dict[str, Batch]) -> list[Tensor]:
    return [ops.spmm(batch.membership, batch.features) for batch in batches.values()]


def _worth(view: Tensor, labels: Tensor) -> float:
    """How much of the labels' variance the view explains on its own, and a little in any case."""
    if len(labels.unique()) < 2:
        return 1.0
    one_hot = functional.one_hot(labels).double()
    errors = Ridge(view[: len(labels)]).left_out_errors(one_hot, PENALTY)
    return max(0.01, 1 - float(errors.square().mean() / one_hot.var(dim=0).mean()))
