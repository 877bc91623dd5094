"""GraphSAGE (Hamilton, Ying and Leskovec, 2017), on DGL's layer."""

from itertools import pairwise

from pydantic import PositiveInt
from torch import Tensor, nn

from graphtext.core.dgl import import_dgl
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.parts import DGLEncoder


@register("encoder", "sage")
class GraphSAGE(DGLEncoder):
    """GraphSAGE: h_i' = W h_i + U mean_{j in N(i)} h_j + b, with ReLU between layers."""

    def __init__(self, in_width: int, width: PositiveInt = 128, layers: PositiveInt = 2) -> None:
        super().__init__()
        self.width = width
        widths = pairwise([in_width] + [width] * layers)
        self.layers = nn.ModuleList(import_dgl().nn.SAGEConv(*pair, "mean") for pair in widths)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        for depth, layer in enumerate(self.layers):
            x = layer(batch.homogeneous, x.relu() if depth else x)
        return x
