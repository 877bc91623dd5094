"""Graph convolution (Kipf and Welling, 2017; MISL, Eq. 2, 4 and 5)."""

from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from graphtext import ops
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.parts import Encoder
from graphtext.nn.propagation import propagation


@register("encoder", "gcn")
class GCN(Encoder):
    """Graph convolutions, H' = P H W + b, with ReLU between them.

    P = keep I + (1 - keep) D^-1/2 (A + I) D^-1/2, so `keep: 0` is the plain GCN. If `learned` is
    positive, each term of the vocabulary adds that multiple of a learned vector to its first H W.
    """

    accepts = ("terms", "tokens")
    foldable = True

    def __init__(
        self,
        in_width: int,
        vocabulary_size: int,
        width: PositiveInt = 128,
        layers: PositiveInt = 2,
        keep: Annotated[float, Field(ge=0, le=1)] = 0.0,
        learned: NonNegativeFloat = 0.0,
    ) -> None:
        super().__init__()
        self.width, self.keep, self.learned = width, keep, learned
        widths = pairwise([in_width] + [width] * layers)
        self.linears = nn.ModuleList(ops.Linear(*pair, bias=False) for pair in widths)
        self.biases = nn.Parameter(torch.zeros(layers, width))
        if learned:  # The last row is for terms outside the vocabulary, and stays zero.
            self.offsets = nn.Parameter(torch.zeros(vocabulary_size + 1, width))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        matrix = propagation(batch.edges.adjacency, self.keep)
        for depth, (linear, bias) in enumerate(zip(self.linears, self.biases, strict=True)):
            x = linear(x.relu_() if depth else x)
            if self.learned and not depth:
                x = x.add_(functional.embedding(batch.terms, self.offsets, -1), alpha=self.learned)
            x = ops.spmm(matrix, x).add_(bias)
        return x
