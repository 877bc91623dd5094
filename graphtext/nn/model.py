"""The one model class: a tree of branches under a linear head."""

from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from graphtext.graphs import Batch
from graphtext.nn.parts import Encoder, Fusion, Readout


class Branch(nn.Module):
    """A graph's features or a fusion of branches, then an optional encoder and readout."""

    def __init__(
        self,
        graph: str | None,
        branches: Sequence["Branch"],
        fusion: Fusion | None,
        encoder: Encoder | None,
        readout: Readout | None,
        width: int,
    ) -> None:
        """`graph` names the graph whose nodes the layers see, and is None for documents."""
        super().__init__()
        self.graph, self.width = graph, width
        self.branches = nn.ModuleList(branches)
        self.fusion, self.encoder, self.readout = fusion, encoder, readout

    def forward(self, batches: Mapping[str, Batch]) -> Tensor:
        batch = batches[self.graph] if self.graph else None
        if self.fusion is not None:
            x = self.fusion([branch(batches) for branch in self.branches], batch)
        else:
            assert batch is not None
            x = batch.features
        for layer in (self.encoder, self.readout):
            if layer is not None:
                x = layer(x, batch)
        return x


class Head(nn.Module):
    """Dropout and a linear layer. `scale` lets logits grow quickly from unit-length inputs."""

    def __init__(self, in_width: int, classes: int, dropout: float, scale: float) -> None:
        super().__init__()
        self.dropout, self.linear = nn.Dropout(dropout), nn.Linear(in_width, classes)
        self.scale = scale

    def forward(self, z: Tensor) -> Tensor:
        return self.scale * self.linear(self.dropout(z))


class Model(nn.Module):
    def __init__(self, tree: Branch, head: Head) -> None:
        super().__init__()
        self.tree, self.head = tree, head

    def forward(self, batches: Mapping[str, Batch]) -> Tensor:
        """Logits, [documents, classes]."""
        return self.head(self.tree(batches))
