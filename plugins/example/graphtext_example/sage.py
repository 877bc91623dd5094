"""An encoder made of stock `dgl.nn` layers."""

from itertools import pairwise

from pydantic import PositiveInt
from torch import Tensor, nn

import graphtext
from graphtext import dgl


@graphtext.register("encoder", "sage")
class GraphSAGE(graphtext.Encoder):
    """GraphSAGE: a node and the mean of its neighbours have weights of their own."""

    accepts = ("terms", "tokens")
    cpu_only = True
    foldable = True

    def __init__(self, in_width: int, width: PositiveInt = 128, layers: PositiveInt = 2) -> None:
        super().__init__()
        self.width = width
        widths = pairwise([in_width] + [width] * layers)
        self.layers = nn.ModuleList(dgl.nn.SAGEConv(*pair, "mean") for pair in widths)

    def forward(self, x: Tensor, batch: graphtext.Batch) -> Tensor:
        for depth, layer in enumerate(self.layers):
            x = layer(batch.homogeneous, x.relu() if depth else x)
        return x
