"""The last stage of a fit: judge the model, and collect the evidence that it is saved with."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from graphtext.model.card import Expectation
from graphtext.model.folding import FoldedModel, Outputs
from graphtext.model.trust.estimate import Estimate, Witnesses
from graphtext.model.trust.evidence import Evidence, Exemplars, text_digest
from graphtext.model.trust.familiarity import Familiarity
from graphtext.model.trust.importance import soft_confusion
from graphtext.model.trust.novelty import Novelty
from graphtext.model.trust.thresholds import Thresholds
from graphtext.model.trust.two_sample import are_unlike
from graphtext.training import HeldOut, Task
from graphtext.training.copies import copy_weights, first_of_each
from graphtext.training.metrics import evaluate_counts

MAX_EXEMPLARS, MAX_SAMPLE = 20_000, 4096
FEWEST_UNLABELLED = 50
"""Fewer say too little about such texts, so held-out ones stand in for them."""
FEWEST_AUDITED = 20
PICKED_LABELS = 100
"""Beside an audit sample, all other labels together count for at most this many."""

TOO_FEW = "Most classes have a single labelled text. Label at least three of each."
UNLIKE = (
    "The labelled texts are of another kind than the rest, as definitions or made-up examples are. "
    f"Label {3 * FEWEST_AUDITED} of the rows that `graphtext review` asks for, and train again."
)
MISSING = (
    "Roughly {:.0%} of the unlabelled texts seem to be on topics that have no class, and are "
    "marked unfamiliar. `graphtext review` asks about them first. Give them new classes, or one "
    "called other, and train again."
)


@dataclass(frozen=True)
class _Sample:
    """Rows of a task's documents, in a random order, with what the model makes of them."""

    rows: Tensor
    outputs: Outputs

    def where(self, wanted: Tensor) -> "_Sample":
        return _Sample(self.rows[wanted], Outputs(*(each[wanted] for each in self.outputs)))


@dataclass(frozen=True)
class _Verdict:
    """Which labelled texts speak for the rest, or why none can."""

    witnesses: Witnesses
    doubt: str | None = None
    novelty: Novelty = field(default_factory=Novelty.none)


def assess(
    model: FoldedModel, task: Task, held_out: HeldOut, audited: Set[str], rows: Sequence[int] | None
) -> tuple[Evidence, Expectation]:
    """`audited` are the labelled texts that were drawn at random, and `rows` number all of them."""
    sample, labelled = _sample(model, task), task.documents[: len(task.labels)]
    is_audited = torch.tensor([each.text in audited for each in labelled])
    is_audited &= is_audited.sum() >= FEWEST_AUDITED
    verdict = _verdict(task, held_out, sample, is_audited)
    witnesses, unlabelled = verdict.witnesses, len(task.documents) - len(labelled)
    logits = sample.where(sample.rows >= len(labelled)).outputs.logits.double()
    if unlabelled < FEWEST_UNLABELLED:
        stand_ins = witnesses.logits + witnesses.shift
        logits = torch.cat([logits, stand_ins[:: len(stand_ins) // MAX_SAMPLE + 1]])
    estimate = Estimate.of(
        task.target, witnesses, logits, min(unlabelled, MAX_SAMPLE) or MAX_SAMPLE
    )
    evidence = Evidence(
        estimate.calibration,
        Thresholds.accepting_nothing() if verdict.doubt else estimate.thresholds,
        _familiarity(sample, task),
        verdict.novelty,
        _exemplars(sample.where(sample.rows < len(labelled)), task.labels, rows),
        soft_confusion(task.target, witnesses, logits, estimate),
        logits.float(),
        frozenset(text_digest(each.text) for each in labelled),
    )
    if verdict.doubt:
        return evidence, Expectation(doubt=verdict.doubt, classless_share=verdict.novelty.share)
    counts = (unlabelled or len(labelled)) * estimate.confusion.numpy()
    return evidence, Expectation(
        expected_accuracy=estimate.accuracy,
        expected_range=estimate.range,
        expected_scores=evaluate_counts(counts, task.target.classes),
        audited=int(witnesses.is_audited.sum()),
        label_noise=estimate.label_noise,
    )


def _verdict(task: Task, held_out: HeldOut, sample: _Sample, is_audited: Tensor) -> _Verdict:
    labels, pool = task.labels, sample.where(sample.rows >= len(task.labels)).outputs
    distinct = sample.where(torch.isin(sample.rows, first_of_each(task.copies)))
    # A network remembers its training texts, so only those that it has held out are comparable.
    trained_on = len(labels) - len(held_out.labels)
    picked = distinct.where((distinct.rows >= trained_on) & ~is_audited[distinct.rows])
    unlike = are_unlike(picked.outputs.vectors, pool.vectors)
    witnesses = _witnesses(held_out, task.copies[trained_on:], is_audited[trained_on:], unlike)
    sizes = labels[distinct.rows].bincount()
    if (sizes < 2).sum() > len(sizes) / 2:
        return _Verdict(witnesses, TOO_FEW)
    if unlike and not witnesses.is_audited.any():
        return _Verdict(witnesses, UNLIKE)
    if trained_on or len(pool.logits) < FEWEST_UNLABELLED:
        return _Verdict(witnesses)
    novelty = Novelty.fit(
        task.target,
        distinct.outputs.features,
        labels[distinct.rows],
        typical=is_audited[distinct.rows] | ~is_audited.any(),
        unlabelled=pool.features,
        predicted=task.target.decide(pool.logits),
    )
    in_twentieths = round(20 * novelty.share) / 20
    return _Verdict(witnesses, MISSING.format(in_twentieths) if novelty.share else None, novelty)


def _sample(model: FoldedModel, task: Task) -> _Sample:
    order = torch.from_numpy(np.random.default_rng(task.seed).permutation(len(task.documents)))
    is_labelled = order < len(task.labels)
    places = torch.where(is_labelled, is_labelled.cumsum(dim=0), (~is_labelled).cumsum(dim=0))
    rows = order[places <= torch.where(is_labelled, MAX_EXEMPLARS, MAX_SAMPLE)]
    return _Sample(rows, model([task.documents[row] for row in rows.tolist()]))


def _witnesses(held_out: HeldOut, copies: Tensor, is_audited: Tensor, unlike: bool) -> Witnesses:
    """Weigh held-out texts: copies count once, and picked texts give way to audited ones."""
    weights = copy_weights(copies)
    if is_audited.any():
        picked = weights[~is_audited].sum().clamp(min=PICKED_LABELS)
        weights[~is_audited] *= 0 if unlike else PICKED_LABELS / picked
    return Witnesses(held_out.logits.double(), held_out.labels, weights, is_audited, held_out.shift)


def _familiarity(sample: _Sample, task: Task) -> Familiarity:
    texts = (task.documents[row].text for row in sample.rows[:MAX_SAMPLE].tolist())
    distinct = {text: place for place, text in enumerate(texts)}
    return Familiarity.fit(sample.outputs.vectors[list(distinct.values())], task.documents)


def _exemplars(labelled: _Sample, labels: Tensor, rows: Sequence[int] | None) -> Exemplars:
    labelled = labelled.where(labelled.rows.argsort())
    numbers = labelled.rows if rows is None else torch.tensor(rows)[labelled.rows]
    as_saved = labelled.outputs.vectors.half().float()
    return Exemplars(as_saved, labels[labelled.rows], numbers)
