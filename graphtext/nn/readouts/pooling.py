"""Readouts pool node vectors into document vectors."""

from dataclasses import replace

from pydantic import PositiveFloat
from torch import Tensor
from torch.nn import functional

from graphtext import ops
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.parts import Readout


@register("readout", "tfidf")
class TfidfReadout(Readout):
    """The TF-IDF-weighted sum of a text's nodes, scaled to `length`; zero if it has none."""

    foldable = True

    def __init__(self, in_width: int, length: PositiveFloat = 1.0) -> None:
        super().__init__()
        self.width, self.length = in_width, length

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        return self.length * functional.normalize(ops.spmm(batch.membership, x), eps=1e-6)


@register("readout", "unit_tfidf")
class UnitTfidfReadout(Readout):
    """The sum of a text's nodes under TF-IDF weights of length 1, so linear in those weights."""

    foldable = True

    def __init__(self, in_width: int) -> None:
        super().__init__()
        self.width = in_width

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        squares = replace(batch.membership, values=batch.membership.values.square())
        lengths = ops.spmm(squares, x.new_ones(len(x), 1)).sqrt()
        return ops.spmm(batch.membership, x) / lengths.clamp(min=1e-6)


@register("readout", "mean")
class MeanReadout(Readout):
    """The mean of a text's nodes; zero if it has none."""

    foldable = True

    def __init__(self, in_width: int) -> None:
        super().__init__()
        self.width = in_width

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        return mean_pool(x, batch.membership)


def mean_pool(x: Tensor, membership: ops.Sparse) -> Tensor:
    shares = membership.indptr.diff().reciprocal()[membership.row_indices]
    return ops.spmm(replace(membership, values=shares), x)


def max_pool(x: Tensor, membership: ops.Sparse) -> Tensor:
    return functional.embedding_bag(
        membership.indices, x, membership.indptr, mode="max", include_last_offset=True
    )
