"""Graph convolution (Kipf and Welling, 2017; MISL, Eq. 2, 4 and 5)."""

from itertools import pairwise
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from graphtext import ops
from graphtext.graphs import Batch
from graphtext.nn.parts import Encoder
from graphtext.registry import register


@register("encoder", "gcn")
class GCN(Encoder):
    """Graph convolutions, H' = P H W + b, with ReLU between them.

    P = keep I + (1 - keep) D^-1/2 (A + I) D^-1/2, so `keep: 0` is the plain GCN. If `learned` is
    positive, each term of the vocabulary adds that multiple of a learned vector to its first H W.
    """

    accepts = ("terms", "tokens")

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
        self.linears = nn.ModuleList(nn.Linear(*pair, bias=False) for pair in widths)
        self.biases = nn.Parameter(torch.zeros(layers, width))
        if learned:  # The last row is for terms outside the vocabulary, and stays zero.
            self.offsets = nn.Parameter(torch.zeros(vocabulary_size + 1, width))
        self._matrices: WeakKeyDictionary[ops.Sparse, ops.Sparse] = WeakKeyDictionary()

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        adjacency = batch.edges.adjacency
        if adjacency not in self._matrices:
            self._matrices[adjacency] = propagation(adjacency, self.keep)
        for depth, (linear, bias) in enumerate(zip(self.linears, self.biases, strict=True)):
            x = linear(x.relu() if depth else x)
            if self.learned and not depth:
                x = x.add(functional.embedding(batch.terms, self.offsets, -1), alpha=self.learned)
            x = ops.spmm(self._matrices[adjacency], x) + bias
        return x


def propagation(adjacency: ops.Sparse, keep: float) -> ops.Sparse:
    """P, from A."""
    identity = scipy.sparse.eye_array(adjacency.rows)
    looped = adjacency.to_scipy() + identity
    scale = scipy.sparse.diags_array(1 / np.sqrt(looped.sum(axis=1)))
    matrix = keep * identity + (1 - keep) * (scale @ looped @ scale)
    return ops.Sparse.from_scipy(matrix).to(adjacency.values.device)
