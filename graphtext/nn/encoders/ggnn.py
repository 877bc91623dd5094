"""The gated graph network of TextING (Zhang et al., 2020), after Li et al. (2016)."""

from pydantic import PositiveInt
from torch import Tensor, nn

from graphtext import ops
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.dropout import ByteDropout
from graphtext.nn.parts import Dropout, Encoder
from graphtext.nn.propagation import propagation
from graphtext.ops.gru import gru_cell


@register("encoder", "gru_propagation")
class GGNN(Encoder):
    """h = GRU(P h, h), with the normalised adjacency P and no weighing of edges by their ends."""

    accepts = ("terms", "tokens")
    foldable = True

    def __init__(self, in_width: int, steps: PositiveInt = 2, dropout: Dropout = 0.0) -> None:
        super().__init__()
        self.width, self.steps, self.dropout = in_width, steps, ByteDropout(dropout)
        self.update = nn.GRUCell(in_width, in_width)

    def forward(self, h: Tensor, batch: Batch) -> Tensor:
        matrix = propagation(batch.edges.adjacency)
        for _ in range(self.steps):
            h = gru_cell(self.update, self.dropout(ops.spmm(matrix, h)), h)
        return h
