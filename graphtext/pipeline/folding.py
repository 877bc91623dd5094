"""A trained model in the form that predicts quickest.

Once the weights are fixed, so is the vector of each term of a corpus graph. Those are computed
once, and a text then costs only its readout.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from graphtext.graphs import Batch, Builder, CorpusGraph, Graphs, Source
from graphtext.nn import Branch, Model
from graphtext.nn.parts import Layer
from graphtext.ops import Sparse
from graphtext.text import Document


def fold(model: Model, builders: Mapping[str, Builder]) -> tuple[Model, dict[str, Source]]:
    """An equal model that shares these weights, and what it reads."""
    sources: dict[str, Source] = {}

    def folded(branch: Any, path: str) -> Branch:
        builder = builders.get(branch.source or "")
        if isinstance(builder, CorpusGraph) and _can_fold(builder, branch):
            sources[path] = _TermVectors(builder, branch)
            return Branch(source=path, graph=path, width=branch.width, readout=branch.readout)
        sources.update({name: builders[name] for name in (branch.source, branch.graph) if name})
        children = [folded(each, f"{path}\0{n}") for n, each in enumerate(branch.branches)]
        twin = copy.copy(branch)
        twin._modules = branch._modules | {"branches": torch.nn.ModuleList(children)}
        return twin

    return Model(folded(model.eval().tree, "\0"), model.head).eval(), sources


def _can_fold(builder: CorpusGraph, branch: Branch) -> bool:
    layers = (each for each in branch.modules() if isinstance(each, Layer))
    plain = type(builder).transform is CorpusGraph.transform
    return plain and branch.readout is not None and all(layer.foldable for layer in layers)


class _TermVectors:
    """Stands in for a corpus graph and for the layers of a branch up to its readout."""

    def __init__(self, builder: CorpusGraph, branch: Branch) -> None:
        self._builder, self._branch = builder, branch
        self._known: Tensor | None = None

    @torch.no_grad()
    def transform(self, documents: Sequence[Document], device: torch.device) -> Graphs:
        if self._known is None:
            self._known = self._encode(self._builder.transform([], device).batch(np.arange(0)))
        features, tfidf = self._builder.weigh(documents, device)
        others = self._known[:0]
        if len(features):
            others = self._encode(Batch.of_isolated(features, self._builder.vocabulary_size))
        return _Looked(self._known, others, tfidf, np.zeros(len(documents), np.int64))

    def _encode(self, batch: Batch) -> Tensor:
        batches = {self._branch.source or "": batch}
        return self._branch.encode(batches, self._branch.gather(batches))


@dataclass
class _Looked:
    known: Tensor
    others: Tensor
    tfidf: Any
    lengths: NDArray[Any]

    def batch(self, rows: NDArray[Any]) -> Batch:
        tfidf, size = self.tfidf[rows], len(self.known)
        columns, places = np.unique(tfidf.indices, return_inverse=True)
        used = torch.tensor(columns, dtype=torch.int64, device=self.known.device)
        inside, outside = used.tensor_split([int(np.searchsorted(columns, size))])
        vectors = [self.known.index_select(0, inside), self.others.index_select(0, outside - size)]
        membership = Sparse.of(tfidf.indptr, places, tfidf.data, len(used)).to(used.device)
        nodes = Batch.of_isolated(torch.cat(vectors), size)
        return replace(nodes, terms=used.clamp(max=size), membership=membership)
