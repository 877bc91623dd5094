"""A plugin in one file: a fusion and a loss.

graphtext run plugins/recipes/few_labels.yaml --plugin plugins/few_labels.py --study plugin
"""

from collections.abc import Sequence

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn
from torch.nn import functional

import graphtext


@graphtext.register("fusion", "gated_concat")
class GatedConcat(graphtext.Fusion):
    """The views side by side, each scaled by a gate that reads them all. Gates start at 1."""

    def __init__(self, in_widths: Sequence[int]) -> None:
        super().__init__()
        self.width = sum(in_widths)
        self.gates = nn.Parameter(torch.zeros(self.width, len(in_widths)))

    def forward(self, views: Sequence[Tensor], batch: graphtext.Batch | None) -> Tensor:
        gates = 2 * torch.sigmoid(torch.cat(list(views), dim=1) @ self.gates)
        return torch.cat([gates[:, [n]] * view for n, view in enumerate(views)], dim=1)


@graphtext.register("loss", "supervised_contrastive")
class SupervisedContrastive(graphtext.Loss):
    """Pulls each labelled text towards the others of its class, and away from the rest.

    L = mean over pairs (i, j) of one class of -log softmax_j(cos(z_i, z_j) / temperature)
    """

    def __init__(self, temperature: PositiveFloat = 0.2) -> None:
        super().__init__()
        self.temperature = temperature

    def forward(self, step: graphtext.Step) -> Tensor:
        z = functional.normalize(step.vectors[: len(step.labels)])
        itself = torch.eye(len(z), dtype=torch.bool, device=z.device)
        log_shares = (z @ z.T / self.temperature).masked_fill(itself, -1e4).log_softmax(dim=1)
        pairs = (step.labels[:, None] == step.labels) & ~itself
        return -log_shares[pairs].sum() / pairs.sum().clamp(min=1)
