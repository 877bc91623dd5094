"""What a model keeps of its training, so that it can say how far to trust a prediction."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from graphtext.core.errors import GraphtextError
from graphtext.core.resources.files import digest
from graphtext.model.predictions import Neighbour, Predictions
from graphtext.model.trust.calibration import Calibration, towards_uniform
from graphtext.model.trust.familiarity import Familiarity
from graphtext.model.trust.importance import WeightedEstimate
from graphtext.text import Document
from graphtext.training import HeldOut, Task
from graphtext.training.target import Target

MAX_EXEMPLARS, MAX_SAMPLE = 20_000, 4096
OUT_OF_DISTRIBUTION_SHRINKAGE = 0.8
"""How far an unfamiliar text's probabilities are moved towards uniform."""
MARGIN = 1.5
"""Standard errors that a threshold allows, for a calibration that rests on few labels."""

Forward = Callable[[Sequence[Document]], tuple[Tensor, Tensor]]
"""Gives logits and unit vectors."""


@dataclass(frozen=True)
class Exemplars:
    """Labelled texts, without their words."""

    vectors: Tensor
    labels: Tensor
    rows: Tensor

    def nearest(self, predictions: Predictions, count: int) -> list[list[Neighbour]]:
        """Find each text's nearest exemplars by cosine."""
        if not len(self.rows):
            return [[] for _ in predictions.vectors]
        found = []
        for vector in predictions.vectors:
            cosines, places = (self.vectors @ vector).topk(min(count, len(self.rows)))
            labels = predictions.target.decode(self.labels[places])
            found.append(list(map(Neighbour, self.rows[places].tolist(), labels, cosines.tolist())))
        return found


@dataclass(frozen=True)
class Evidence:
    calibration: Calibration
    familiarity: Familiarity
    exemplars: Exemplars
    confusion: Tensor
    """As in `WeightedEstimate`."""
    sample: Tensor
    """Logits of unlabelled texts or, where those are few, of held-out ones too."""
    digests: frozenset[int]
    """Of the labelled texts."""

    @classmethod
    def gather(
        cls, held_out: HeldOut, task: Task, forward: Forward, rows: Sequence[int] | None
    ) -> tuple[Self, float | None]:
        """Collect the evidence, and the accuracy to expect on the unlabelled texts."""
        labels, documents, target = task.labels, task.documents, task.target
        order = np.random.default_rng(task.seed).permutation(len(documents))
        labelled = torch.tensor(np.sort(order[order < len(labels)][:MAX_EXEMPLARS]))
        _, vectors = forward([documents[row] for row in labelled.tolist()])
        numbers = labelled if rows is None else torch.tensor(rows)[labelled]
        exemplars = Exemplars(
            vectors.half().float(), labels[labelled], numbers
        )  # as they are saved
        distinct = np.array(list({documents[row].text: row for row in order}.values())[:MAX_SAMPLE])
        logits, vectors = forward([documents[row] for row in distinct])
        sample = logits[torch.tensor(distinct >= len(labels))]
        calibration = Calibration.fit(target, held_out)
        final = held_out.logits if held_out.final is None else held_out.final
        estimate = WeightedEstimate.of(target, held_out.labels, final, sample, calibration)
        if len(sample) < 200:
            sample = torch.cat([sample, final[:: len(final) // MAX_SAMPLE + 1]])
        familiarity = Familiarity.fit(vectors, documents)
        digests = frozenset(_digest(each.text) for each in documents[: len(labels)])
        evidence = cls(calibration, familiarity, exemplars, estimate.confusion, sample, digests)
        return evidence, estimate.accuracy

    def probabilities(self, target: Target, logits: Tensor, familiar: Tensor) -> Tensor:
        """Calibrate logits."""
        shrinkage = torch.where(familiar, 0.0, OUT_OF_DISTRIBUTION_SHRINKAGE)[:, None]
        return towards_uniform(self.calibration(target, logits), shrinkage)

    def threshold(self, target: Target, accuracy: float) -> float:
        """Find the least confidence to accept, which is at most `accuracy` itself.

        Texts like the training corpus's that reach it have a mean confidence of `accuracy`, plus a
        margin that shrinks as held-out labels grow in number.
        """
        if not 0 < accuracy < 1:
            raise GraphtextError(f"The accuracy must be a fraction, such as 0.9, not {accuracy}.")
        self.require_held_out()
        confidences = target.confidence(self.calibration(target, self.sample))
        ranked = confidences.double().sort(descending=True).values
        margin = MARGIN * math.sqrt(accuracy * (1 - accuracy) / self.confusion.sum().item())
        means = ranked.cumsum(dim=0) / torch.arange(1, len(ranked) + 1)
        return min([accuracy, *ranked[means >= accuracy + margin][-1:].tolist()])

    def require_held_out(self) -> None:
        if not self.confusion.any():
            raise GraphtextError("This model has kept no held-out predictions. Train it again.")

    def was_labelled(self, text: str) -> bool:
        return _digest(text) in self.digests

    def tensors(self) -> dict[str, Tensor]:
        """Give all that `from_tensors` needs."""
        numbers = vars(self.calibration) | {"least_cosine": self.familiarity.least_cosine}
        words = json.dumps(sorted(self.familiarity.words)).encode()
        return {key: torch.tensor([x], dtype=torch.float64) for key, x in numbers.items()} | {
            "words": torch.frombuffer(bytearray(words), dtype=torch.uint8),
            "landmarks": self.familiarity.landmarks.half(),
            "vectors": self.exemplars.vectors.half(),
            "labels": self.exemplars.labels,
            "rows": self.exemplars.rows,
            "confusion": self.confusion,
            "sample": self.sample,
            "digests": torch.tensor(sorted(self.digests), dtype=torch.int64),
        }

    @classmethod
    def from_tensors(cls, saved: Mapping[str, Tensor]) -> Self:
        words = frozenset(json.loads(saved["words"].numpy().tobytes()))
        return cls(
            Calibration(saved["inverse_temperature"].item(), saved["uniform_share"].item()),
            Familiarity(saved["landmarks"].float(), saved["least_cosine"].item(), words),
            Exemplars(saved["vectors"].float(), saved["labels"], saved["rows"]),
            saved["confusion"],
            saved["sample"],
            frozenset(saved["digests"].tolist()),
        )


def _digest(text: str) -> int:
    return int(digest(text.split())[:15], 16)
