"""What a model keeps of its training, so that it can say how far to trust a prediction."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from graphtext.pipeline.familiarity import Familiarity
from graphtext.resources.files import digest
from graphtext.text import Document
from graphtext.training import HeldOut, Task
from graphtext.training.calibration import Calibration
from graphtext.training.outlook import Outlook

MAX_EXAMPLES, MAX_SAMPLE = 20_000, 4096

Read = Callable[[Sequence[Document]], tuple[Tensor, Tensor]]
"""Gives logits and unit vectors."""


@dataclass(frozen=True)
class Examples:
    """Labelled texts, without their words."""

    vectors: Tensor
    labels: Tensor
    rows: Tensor


@dataclass(frozen=True)
class Evidence:
    calibration: Calibration
    familiarity: Familiarity
    examples: Examples
    confusion: Tensor
    """As in `Outlook`."""
    sample: Tensor
    """Logits of unlabelled texts or, where those are few, of held-out ones too."""
    digests: frozenset[int]
    """Of the labelled texts. Format 2 has none."""

    @classmethod
    def gather(cls, held_out: HeldOut, task: Task, read: Read) -> tuple[Self, float | None]:
        """With the accuracy to expect on the unlabelled texts. Rows are among the labelled ones."""
        labels = torch.tensor([*task.train_labels, *task.validation_labels])
        documents = task.documents
        order = np.random.default_rng(task.seed).permutation(len(documents))
        labelled = torch.tensor(np.sort(order[order < len(labels)][:MAX_EXAMPLES]))
        _, vectors = read([documents[row] for row in labelled.tolist()])
        examples = Examples(vectors.half().float(), labels[labelled], labelled)  # as they are saved
        distinct = np.array(list({documents[row].text: row for row in order}.values())[:MAX_SAMPLE])
        logits, vectors = read([documents[row] for row in distinct])
        sample = logits[torch.tensor(distinct >= len(labels))]
        calibration = Calibration.fit(held_out)
        final = held_out.logits if held_out.final is None else held_out.final
        outlook = Outlook.of(held_out.labels, final, sample, calibration)
        if len(sample) < 200:
            sample = torch.cat([sample, final[:: len(final) // MAX_SAMPLE + 1]])
        familiarity = Familiarity.fit(vectors, documents)
        digests = frozenset(_digest(each.text) for each in documents[: len(labels)])
        evidence = cls(calibration, familiarity, examples, outlook.confusion, sample, digests)
        return evidence, outlook.accuracy

    def was_labelled(self, text: str) -> bool:
        return _digest(text) in self.digests

    def renumbered(self, rows: Sequence[int]) -> "Evidence":
        """Row n becomes rows[n]."""
        examples = replace(self.examples, rows=torch.tensor(rows)[self.examples.rows])
        return replace(self, examples=examples)

    def to_bytes(self) -> bytes:
        numbers = self.calibration.sharpness, self.calibration.doubt, self.familiarity.least
        words = json.dumps(sorted(self.familiarity.words)).encode()
        tensors = {
            "numbers": torch.tensor(numbers, dtype=torch.float64),
            "words": torch.frombuffer(bytearray(words), dtype=torch.uint8),
            "landmarks": self.familiarity.landmarks.half(),
            "vectors": self.examples.vectors.half(),
            "labels": self.examples.labels,
            "rows": self.examples.rows,
            "confusion": self.confusion,
            "sample": self.sample,
            "digests": torch.tensor(sorted(self.digests), dtype=torch.int64),
        }
        return safetensors.torch.save({key: each.contiguous() for key, each in tensors.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        saved = safetensors.torch.load(content)
        sharpness, doubt, least = saved["numbers"].tolist()
        words = frozenset(json.loads(saved["words"].numpy().tobytes()))
        return cls(
            Calibration(sharpness, doubt),
            Familiarity(saved["landmarks"].float(), least, words),
            Examples(saved["vectors"].float(), saved["labels"], saved["rows"]),
            saved["confusion"],
            saved["sample"],
            frozenset(saved["digests"].tolist() if "digests" in saved else ()),
        )


def _digest(text: str) -> int:
    return int(digest(text.split())[:15], 16)
