"""Dropout that is cheap on the CPU, where torch draws a random number for every element."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class ByteDropout(nn.Module):
    """On the CPU one random byte decides each element, so the rate is rounded to 256ths."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate and x.is_cpu):
            return functional.dropout(x, self.rate, self.training)
        cut = min(255, round(256 * self.rate))
        draws = torch.empty(x.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        noise = draws.view(torch.uint8)[: x.numel()].view(x.shape)
        return x * noise.ge_(cut).to(x.dtype).mul_(256 / (256 - cut))
