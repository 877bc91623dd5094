"""The graph attention network (Veličković et al., 2018), on DGL's layer."""

from itertools import pairwise

from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from graphtext.core.dgl import import_dgl
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.parts import DGLEncoder, Dropout


@register("encoder", "gat")
class GAT(DGLEncoder):
    """Graph attention with self-loops and residual connections, in `heads` heads of `hidden` units.

    a_ij = softmax_j LeakyReLU(a . [W h_i, W h_j]), and h_i' = sum_j a_ij W h_j + R h_i + b.
    """

    def __init__(
        self,
        in_width: int,
        hidden: PositiveInt = 32,
        heads: PositiveInt = 4,
        layers: PositiveInt = 2,
        dropout: Dropout = 0.0,
    ) -> None:
        super().__init__()
        self.width = hidden * heads
        self.layers = nn.ModuleList(
            import_dgl().nn.GATConv(before, hidden, heads, attn_drop=dropout, residual=True)
            for before, _ in pairwise([in_width] + [self.width] * layers)
        )

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        if not len(x):  # DGL's layer cannot reshape no nodes.
            return x.new_zeros(0, self.width)
        graph = batch.homogeneous.add_self_loop()
        for depth, layer in enumerate(self.layers):
            x = layer(graph, functional.elu(x) if depth else x).flatten(1)
        return x
