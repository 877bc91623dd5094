"""A bidirectional LSTM."""

from pydantic import PositiveInt
from torch import Tensor, nn

from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.padding import Padding, both_ways
from graphtext.nn.parts import Encoder


@register("encoder", "lstm")
class BiLSTM(Encoder):
    """An LSTM of `hidden` units in each direction reads each text."""

    accepts = ("tokens",)

    def __init__(self, in_width: int, hidden: PositiveInt = 64) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.directions = nn.ModuleList(
            nn.LSTM(in_width, hidden, batch_first=True) for _ in range(2)
        )

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        return both_ways(self.directions, x, Padding(batch))
