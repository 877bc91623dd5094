"""The one model class: a tree of branches under a linear head."""

from collections.abc import Mapping

from torch import Tensor, nn

from graphtext.graphs import Batch
from graphtext.nn.dropout import ByteDropout
from graphtext.nn.parts import Encoder, Fusion, Layer, Readout


class Branch(nn.Module):
    """A graph's features, then a stem, fused branches, an encoder and a readout, each optional.

    A branch that has no `source` starts from its parent's stem.
    """

    def __init__(
        self,
        *,
        source: str | None,
        graph: str | None,
        width: int,
        stem: Encoder | None = None,
        branches: Mapping[str, "Branch"] | None = None,
        fusion: Fusion | None = None,
        encoder: Encoder | None = None,
        readout: Readout | None = None,
    ) -> None:
        """`graph` names the graph whose nodes the last three layers see, or is None for texts."""
        super().__init__()
        self.source, self.graph, self.width = source, graph, width
        self.names, self.branches = list(branches or {}), nn.ModuleList((branches or {}).values())
        self.stem, self.fusion, self.encoder, self.readout = stem, fusion, encoder, readout

    def forward(self, batches: Mapping[str, Batch], x: Tensor | None = None) -> Tensor:
        x = self.encode(batches, self.gather(batches, x))
        return x if self.readout is None else self.readout(x, self._own(batches))

    def gather(self, batches: Mapping[str, Batch], x: Tensor | None = None) -> Tensor:
        """What the encoder is given."""
        if self.source:
            x = batches[self.source].features
            if self.stem is not None:
                x = self.stem(x, batches[self.source])
        if self.fusion is not None:
            x = self.fusion([branch(batches, x) for branch in self.branches], self._own(batches))
        assert x is not None
        return x

    def encode(self, batches: Mapping[str, Batch], x: Tensor) -> Tensor:
        return x if self.encoder is None else self.encoder(x, self._own(batches))

    def _own(self, batches: Mapping[str, Batch]) -> Batch | None:
        return batches[self.graph] if self.graph else None

    def findings(self) -> dict[str, float]:
        """Those of each layer, under its key path in the recipe."""
        owners: dict[str, Layer | Branch] = {
            **{key: layer for key, layer in self.named_children() if isinstance(layer, Layer)},
            **{f"branches.{n}": b for n, b in zip(self.names, self.branches, strict=True)},  # type: ignore[misc]
        }
        return {
            f"{key}.{name}": value
            for key, owner in owners.items()
            for name, value in owner.findings().items()
        }


class Head(nn.Module):
    """Dropout and a linear layer. `scale` lets logits grow quickly from unit-length inputs."""

    def __init__(self, in_width: int, classes: int, dropout: float, scale: float) -> None:
        super().__init__()
        self.dropout, self.linear = ByteDropout(dropout), nn.Linear(in_width, classes)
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

    def read(self, batches: Mapping[str, Batch]) -> tuple[Tensor, Tensor]:
        """Logits, and each text's own vector, before any last encoder mixes other texts into it."""
        if self.tree.readout is not None:
            return self.head(own := self.tree(batches)), own
        return self.head(self.tree.encode(batches, own := self.tree.gather(batches))), own
