"""TextGSL's fusion: X_out = BiGRU([X_seq, X_str])."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.dropout import ByteDropout
from graphtext.nn.padding import Padding, both_ways
from graphtext.nn.parts import Dropout, Fusion
from graphtext.ops.gru import bigru, is_fused


@register("fusion", "bigru")
class BiGRU(Fusion):
    """A GRU of `hidden` units in each direction reads each text's views, side by side."""

    accepts = ("tokens",)

    def __init__(
        self, in_widths: Sequence[int], hidden: PositiveInt = 48, dropout: Dropout = 0.0
    ) -> None:
        super().__init__()
        self.width, self.dropout = 2 * hidden, ByteDropout(dropout)
        self.directions = nn.ModuleList(
            nn.GRU(sum(in_widths), hidden, batch_first=True) for _ in range(2)
        )

    def forward(self, views: Sequence[Tensor], batch: Batch) -> Tensor:
        x = self.dropout(torch.cat(list(views), dim=1))
        if is_fused(x):
            return bigru(list(self.directions), x, batch.membership)
        return both_ways(self.directions, x, Padding(batch))
