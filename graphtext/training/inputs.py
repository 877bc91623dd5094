"""Run a model over documents, a batch at a time."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from graphtext import progress
from graphtext.errors import GraphtextError
from graphtext.graphs import Batch, Source
from graphtext.nn import Model
from graphtext.text import Document
from graphtext.training.buckets import buckets

MAX_PRIMED = 20_000
"""Texts that an encoder is primed on. What it stores, and searches, therefore stays bounded."""


class Inputs:
    """Every graph of a model, for one list of documents."""

    TEXTS, TOKENS = 8192, 16384  # scored at once

    def __init__(
        self, sources: Mapping[str, Source], documents: Sequence[Document], device: torch.device
    ) -> None:
        self._documents, self._device = documents, device
        self._graphs = {name: each.transform(documents, device) for name, each in sources.items()}
        self.lengths = np.max([graphs.lengths for graphs in self._graphs.values()], axis=0)

    def batch(self, rows: NDArray[Any]) -> dict[str, Batch]:
        return {name: graphs.batch(rows) for name, graphs in self._graphs.items()}

    def logits(self, model: Model, rows: NDArray[Any]) -> Tensor:
        return self._run(model, rows, model.head.linear.out_features)

    def vectors(self, model: Model, rows: NDArray[Any]) -> Tensor:
        """What the head is given."""
        return self._run(model.tree, rows, model.tree.width)

    def prime(self, model: Model, count: int) -> None:
        """Show each encoder that has `prime` its input for the first `count` documents."""
        if not (encoders := [each for each in model.modules() if hasattr(each, "prime")]):
            return
        if list(model.tree.parameters()):
            raise GraphtextError(
                f"{type(encoders[0]).__name__} stores the corpus's vectors before training, so the "
                "layers in its model may have no weights to learn."
            )
        distinct = list({self._documents[row].text: row for row in range(count)}.values())
        rows = np.random.default_rng(0).permutation(distinct)[:MAX_PRIMED]
        for encoder in progress.track(encoders, "Storing the corpus"):
            self._prime(model, encoder, rows)

    def _prime(self, model: Model, encoder: Any, rows: NDArray[Any]) -> None:
        seen = []

        def stop(_: nn.Module, arguments: tuple[Tensor, ...]) -> None:
            seen.append(arguments[0])
            raise _Reached

        model.eval()
        with torch.no_grad(), encoder.register_forward_pre_hook(stop):
            for chunk in buckets(rows, self.lengths, self.TEXTS, self.TOKENS):
                with suppress(_Reached):
                    model(self.batch(chunk))
            encoder.prime(torch.cat(seen))

    @torch.no_grad()
    def run(
        self, function: Callable[[dict[str, Batch]], Sequence[Tensor]], rows: NDArray[Any]
    ) -> list[Tensor]:
        """Each of the function's results, for all the rows in their order. There must be a row."""
        chunks = list(buckets(np.arange(len(rows)), self.lengths[rows], self.TEXTS, self.TOKENS))
        results = zip(*(function(self.batch(rows[chunk])) for chunk in chunks), strict=True)
        order = torch.from_numpy(np.concatenate(chunks).argsort()).to(self._device)
        return [torch.cat(parts).index_select(0, order) for parts in results]

    def _run(self, module: nn.Module, rows: NDArray[Any], width: int) -> Tensor:
        if not len(rows):
            return torch.empty(0, width, device=self._device)
        module.eval()
        return self.run(lambda batches: [module(batches)], rows)[0]


class _Reached(Exception):
    """Ends a forward pass at an encoder that cannot run before it is primed."""
