"""Documents as a frozen sentence encoder sees them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pydantic import PositiveInt

from graphtext.core.registry import register
from graphtext.graphs.builder import Corpus, State
from graphtext.graphs.documents.features import DocumentFeatures
from graphtext.text import Document
from graphtext.text.sentence_encoder import Pooling, SentenceEncoder
from graphtext.text.vectors import Matrix


@register("builder", "sentences")
class Sentences(DocumentFeatures):
    """A sentence-transformers model's vector, at length 1. A long text is read in chunks."""

    reads_corpus = False
    reads_labels = False

    def __init__(
        self,
        model: str = "sentence-transformers/all-MiniLM-L6-v2",
        max_chunks: PositiveInt = 8,
        pooling: Pooling | None = None,
    ) -> None:
        self.encoder, self.max_chunks = SentenceEncoder(model, pooling), max_chunks

    def resources(self) -> dict[str, str]:
        return {self.encoder.name: self.encoder.version}

    def fit(self, corpus: Corpus) -> None:
        self._width = self.encoder.embed([""], 1, corpus.device).shape[1]

    def embed(self, documents: Sequence[Document], device: torch.device) -> Matrix:
        return self.encoder.embed([each.text for each in documents], self.max_chunks, device)

    @property
    def width(self) -> int:
        return self._width

    def state(self) -> State:
        return {"width": np.array([self._width])}

    def restore(self, state: Any) -> None:
        self._width = int(state["width"][0])
