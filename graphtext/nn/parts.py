"""The three kinds of layer in a model's tree."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, get_args

from pydantic import Field
from torch import Tensor, nn

from graphtext.graphs import Batch, NodeSet
from graphtext.registry import Part

Dropout = Annotated[float, Field(ge=0, lt=1)]


class Layer(nn.Module, Part):
    accepts: ClassVar[tuple[NodeSet, ...]] = get_args(NodeSet)
    """The node sets that the layer works on. A recipe that gives it another is refused."""
    foldable: ClassVar[bool] = False
    """Whether a node's output depends only on the nodes that edges connect it to, and for a readout
    only on a text's own nodes. A corpus graph's vectors are then computed once for all predictions.
    """
    width: int
    """The width of the output. The constructor sets it."""
    choices: Sequence[float] = ()
    """Values that the `linear` solver tries in the layer's buffer `choice`."""
    choice: Tensor

    def findings(self) -> dict[str, float]:
        """Learned values that a reader may want to see. They go into a run's results."""
        return {}


class Encoder(Layer):
    """`forward(x, batch)` maps [nodes, in_width] to [nodes, width].

    An encoder of documents may define `prime(x)`, to see its input for the corpus before training.
    """

    kind = "encoder"
    supplied = ("in_width", "vocabulary_size", "edge_types")

    def weights_to_draw(self, x: Tensor, batch: Batch) -> Tensor | None:
        """[edges], for `graphtext draw`, if the encoder learns how much each edge counts."""
        return None


class Fusion(Layer):
    """`forward(views, batch)` maps a list of [nodes, in_widths[i]] to [nodes, width]."""

    kind = "fusion"
    supplied = ("in_widths",)


class Readout(Layer):
    """`forward(x, batch)` maps [nodes, in_width] to [documents, width]."""

    kind = "readout"
    supplied = ("in_width",)
    accepts = tuple(nodes for nodes in get_args(NodeSet) if nodes != "documents")
