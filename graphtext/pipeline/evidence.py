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
    held_out: Tensor
    """Logits of labelled texts, made without their labels."""
    held_out_labels: Tensor
    sample: Tensor
    """Logits of unlabelled texts or, where those are few, of the held-out ones too."""

    @classmethod
    def gather(
        cls, fit: Fit, task: Task, read: Callable[[Sequence[Document]], tuple[Tensor, Tensor]]
    ) -> Self:
        """`read` gives logits and unit vectors. Rows are positions among the labelled texts."""
        labels, documents = [*task.train_labels, *task.validation_labels], task.documents
        order = np.random.default_rng(task.seed).permutation(len(documents))
        kept = np.sort(order[order < len(labels)][:MAX_EXAMPLES])
        distinct = list({documents[row].text: row for row in order}.values())[:MAX_SAMPLE]
        rows = np.union1d(kept, distinct)
        logits, vectors = read([documents[row] for row in rows])
        drawn, own = np.searchsorted(rows, distinct), np.searchsorted(rows, kept)
        held_out = fit.held_out.logits if fit.held_out.final is None else fit.held_out.final
        sample = logits[drawn[rows[drawn] >= len(labels)]]
        return cls(
            Calibration.fit(fit.held_out),
            Familiarity.fit(vectors[drawn], documents),
            Examples(vectors[own].half().float(), torch.tensor(labels)[kept], torch.tensor(kept)),
            held_out,
            fit.held_out.labels,
            sample if len(sample) >= 200 else torch.cat([sample, held_out]),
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
            "held_out": self.held_out,
            "held_out_labels": self.held_out_labels,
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
            saved["held_out"],
            saved["held_out_labels"],
            saved["sample"],
        )
