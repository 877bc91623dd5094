"""A frozen sentence-transformers model, behind the cache."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from operator import itemgetter
from typing import Any, Literal

import numpy as np
import scipy.sparse
import torch

from graphtext import progress
from graphtext.ops.dense import quicken
from graphtext.resources.hub import HubModel
from graphtext.resources.memo import cached_by_text, cached_bytes
from graphtext.text.vectors import Matrix, unit_rows

Pooling = Literal["mean", "cls"]

_PIECES = {"cpu": 1024, "cuda": 32_768}  # in a batch. On the CPU, its vectors stay in the cache.


class SentenceEncoder(HubModel):
    """Without a `pooling`, the model's own is used."""

    def __init__(self, reference: str, pooling: Pooling | None = None) -> None:
        super().__init__(reference)
        self.pooling = pooling

    def embed(
        self, texts: Sequence[str], max_chunks: int, device: torch.device, store: bool
    ) -> Matrix:
        """[texts, width]: the mean of each text's first chunks, by their size, at length 1.

        With `store` false the cache is read but not written.
        """

        def through(memo: Any, inputs: Sequence[str], compute: Any, step: str) -> Any:
            settings = step, self.name, self.version, *filter(None, [self.pooling])
            on_device = partial(compute, device)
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
        pieces = dict(sorted(zip(chunks, sizes, strict=True), key=itemgetter(1), reverse=True))
        encode = partial(self._encode, pieces)
        vectors = through(cached_bytes, list(pieces), encode, "Embedding texts")
        packed = b"".join(map(dict(zip(pieces, vectors, strict=True)).__getitem__, chunks))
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

    def _encode(
        self, pieces: Mapping[str, int], device: torch.device, texts: list[str]
    ) -> Iterator[bytes]:
        """The texts come longest first, so a batch needs next to no padding."""
        model, first = self._model(device), 0
        while first < len(texts):
            size = max(1, _PIECES[device.type] // (pieces[texts[first]] + 2))
            vectors = model.encode(
                texts[first : first + size], batch_size=size, show_progress_bar=False
            )
            first += size
            yield from map(np.ndarray.tobytes, unit_rows(vectors.astype("<f4")))

    def _model(self, device: torch.device) -> Any:
        with self.loading():
            return _load(self.name, self.version, self.pooling, str(device))


@lru_cache(maxsize=4)
def _load(name: str, revision: str, pooling: Pooling | None, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, revision=revision, device=device)
    if pooling:
        width = model[0].auto_model.config.hidden_size
        model = SentenceTransformer(
            modules=[model[0], type(model[1])(width, pooling)], device=device
        )
    quicken(model)
    return model
