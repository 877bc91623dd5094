"""From a node's features to the model's width."""

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from graphtext import ops
from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.dropout import ByteDropout
from graphtext.nn.parts import Dropout, Encoder


@register("encoder", "projection")
class Projection(Encoder):
    """tanh(W x + b) on each node.

    In training, `dropout` hides single features and `word_dropout` whole nodes. If `learned` is
    positive, each term of the vocabulary adds that multiple of a learned vector to its W x.
    """

    accepts = ("terms", "tokens")
    foldable = True

    def __init__(
        self,
        in_width: int,
        vocabulary_size: int,
        width: PositiveInt = 96,
        dropout: Dropout = 0.0,
        word_dropout: Dropout = 0.0,
        learned: NonNegativeFloat = 0.0,
    ) -> None:
        super().__init__()
        self.width, self.word_dropout, self.learned = width, word_dropout, learned
        self.dropout, self.linear = ByteDropout(dropout), ops.Linear(in_width, width, bias=False)
        self.bias = nn.Parameter(torch.zeros(width))
        if learned:  # The last row is for terms outside the vocabulary, and stays zero.
            self.offsets = nn.Parameter(torch.zeros(vocabulary_size + 1, width))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        x = self.linear(self.dropout(x))
        if self.learned:
            x = x.add(functional.embedding(batch.terms, self.offsets, -1), alpha=self.learned)
        if self.training and self.word_dropout:
            x = x * (torch.rand(len(x), 1, device=x.device) >= self.word_dropout)
        return torch.tanh(x + self.bias)
