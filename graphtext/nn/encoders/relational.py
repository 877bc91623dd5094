"""The relational graph convolution, R-GCN (Schlichtkrull et al., 2018), on DGL's layers."""

from collections.abc import Sequence

from pydantic import PositiveInt
from torch import Tensor, nn

from graphtext.core.dgl import import_dgl
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.parts import DGLEncoder


@register("encoder", "relational")
class RelationalGCN(DGLEncoder):
    """R-GCN: a linear layer, then convolutions with weights of their own for each type of edge.

    h_i' = h_i + sum over types r of W_r mean_{j in N_r(i)} relu(h_j) / the number of types
    """

    def __init__(
        self,
        in_width: int,
        edge_types: Sequence[str],
        width: PositiveInt = 128,
        layers: PositiveInt = 2,
    ) -> None:
        super().__init__()
        self.width, self.edge_types = width, edge_types
        self.linear = nn.Linear(in_width, width)
        self.layers = nn.ModuleList(self._convolution() for _ in range(layers if edge_types else 0))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        h = self.linear(x)
        for layer in self.layers:
            messages = layer(batch.graph, batch.by_type(h.relu()))
            h = h + batch.from_types(messages) / len(self.edge_types)
        return h

    def _convolution(self) -> nn.Module:
        layers = import_dgl().nn
        options = {"norm": "right", "bias": False, "allow_zero_in_degree": True}
        return layers.HeteroGraphConv(
            {name: layers.GraphConv(self.width, self.width, **options) for name in self.edge_types}
        )
