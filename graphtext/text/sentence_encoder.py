"""A frozen sentence-transformers model, behind the cache."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse
import torch

from graphtext import progress
from graphtext.resources.hub import HubModel
from graphtext.resources.memo import cached_by_text, cached_bytes
from graphtext.text.vectors import Matrix, unit_rows

_AT_ONCE = 2048  # texts that are sorted by length together, and lost if the work is interrupted


class SentenceEncoder(HubModel):
    def embed(
        self, texts: Sequence[str], max_chunks: int, device: torch.device, store: bool
    ) -> Matrix:
        """[texts, width]: the mean of each text's first chunks, by their size, at length 1.

        With `store` false the cache is read but not written.
        """

        def through(memo: Any, inputs: Sequence[str], compute: Any, step: str) -> Any:
            settings, on_device = (step, self.name, self.version), partial(compute, device)
            return memo(
                inputs, on_device, settings=settings, description=step, chunk=256, store=store
            )

        splits = through(cached_by_text, texts, self._split, "Splitting long texts")
        chunks, sizes, bounds, cuts = [], [], [0], []
        for text, split in zip(texts, splits, strict=True):
            starts = [start for start, _ in split] + [len(text)]
            chunks += [text[start:end] for start, end in pairwise(starts[: max_chunks + 1])]
            sizes += [max(1, size) for _, size in split[:max_chunks]]
            bounds.append(len(chunks))
            if split[max_chunks:]:
                cuts.append(sum(size for _, size in split[max_chunks:]))
        if cuts:
            progress.note(
                f"Cut {len(cuts):,} of {len(texts):,} texts to the sentence encoder's max_chunks "
                f"({max_chunks}), which leaves out {sum(cuts):,} word pieces"
            )
        packed = b"".join(through(cached_bytes, chunks, self._encode, "Embedding texts"))
        means = scipy.sparse.csr_array((np.array(sizes, "f4"), np.arange(len(chunks)), bounds))
        return unit_rows(means @ np.frombuffer(packed, "<f4").reshape(len(chunks), -1))

    def _split(self, device: torch.device, texts: list[str]) -> Iterator[list[tuple[int, int]]]:
        """The first character, and the word pieces, of each chunk that fills the model's input."""
        model = self._model(device)
        room = model.max_seq_length - model.tokenizer.num_special_tokens_to_add()
        for first in range(0, len(texts), 256):
            batch = texts[first : first + 256]
            found = model.tokenizer(batch, add_special_tokens=False, return_offsets_mapping=True)
            for spans in found["offset_mapping"]:
                firsts = range(0, max(1, len(spans)), room)
                yield [(spans[n][0] if n else 0, min(room, len(spans) - n)) for n in firsts]

    def _encode(self, device: torch.device, texts: list[str]) -> Iterator[bytes]:
        model = self._model(device)
        for first in range(0, len(texts), _AT_ONCE):
            vectors = model.encode(texts[first : first + _AT_ONCE], show_progress_bar=False)
            yield from map(np.ndarray.tobytes, unit_rows(vectors.astype("<f4")))

    def _model(self, device: torch.device) -> Any:
        with self.loading():
            return _load(self.name, self.version, str(device))


@lru_cache(maxsize=1)
def _load(name: str, revision: str, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, revision=revision, device=device)
