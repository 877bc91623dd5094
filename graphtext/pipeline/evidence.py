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
from graphtext.text import Document
from graphtext.training import Fit, Task
from graphtext.training.calibration import Calibration

MAX_EXAMPLES, MAX_SAMPLE = 20_000, 4096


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
    """[classes, classes]: column c is the sum of the probabilities of class c's held-out texts."""
    sample: Tensor
    """Logits of unlabelled texts or, where those are few, of held-out ones too."""

    @classmethod
    def gather(
        cls, fit: Fit, task: Task, read: Callable[[Sequence[Document]], tuple[Tensor, Tensor]]
    ) -> Self:
        """`read` gives logits and unit vectors. Rows are positions among the labelled texts."""
        labels, documents = (
            torch.tensor([*task.train_labels, *task.validation_labels]),
            task.documents,
        )
        order = np.random.default_rng(task.seed).permutation(len(documents))
        labelled = torch.tensor(np.sort(order[order < len(labels)][:MAX_EXAMPLES]))
        _, examples = read([documents[row] for row in labelled.tolist()])
        distinct = np.array(list({documents[row].text: row for row in order}.values())[:MAX_SAMPLE])
        logits, vectors = read([documents[row] for row in distinct])
        held_out = fit.held_out.logits if fit.held_out.final is None else fit.held_out.final
        sample, confusion = (
            logits[torch.tensor(distinct >= len(labels))],
            torch.zeros(2 * [logits.shape[1]]),
        )
        if len(sample) < 200:
            sample = torch.cat([sample, held_out[:: len(held_out) // MAX_SAMPLE + 1]])
        return cls(
            Calibration.fit(fit.held_out),
            Familiarity.fit(vectors, documents),
            Examples(examples.half().float(), labels[labelled], labelled),  # as they are saved
            confusion.index_add(1, fit.held_out.labels, held_out.softmax(dim=1).T),
            sample,
        )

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
        )
