"""The neighbourhood-invariant loss (MISL, Eq. 14 to 18)."""

import numpy as np
import scipy.sparse
import torch
from pydantic import PositiveFloat, PositiveInt
from scipy.sparse.csgraph import connected_components
from torch import Tensor, nn
from torch.nn import functional

from graphtext.nn.objective import Loss, Step
from graphtext.registry import register


@register("loss", "neighborhood")
class Neighborhood(Loss):
    """Pulls a text towards its nearest neighbours' augmented copies, and away from other clusters.

    L = mean_i -log(sum_{j in P_i} e_ij / sum_{j in P_i or N_i} e_ij), with
    e_ij = exp(cos(W z_i, W z'_j) / temperature), and P and N from `reliable_pairs`.
    """

    needs_augmented = True

    def __init__(
        self,
        in_width: int,
        width: PositiveInt = 128,
        k: PositiveInt = 1,
        temperature: PositiveFloat = 0.5,
    ) -> None:
        super().__init__()
        self.project = nn.Linear(in_width, width, bias=False)
        self.k, self.temperature = k, temperature

    def forward(self, step: Step) -> Tensor:
        z, copies = (functional.normalize(self.project(x)) for x in (step.vectors, step.augmented))
        if len(z) < 2:
            return z.new_zeros(())
        positive, negative = reliable_pairs(z.detach(), self.k)
        scores = z / self.temperature @ copies.T
        log_shares = scores.masked_fill(~(positive | negative), -torch.inf).log_softmax(dim=1)
        return -log_shares.masked_fill(~positive, -torch.inf).logsumexp(dim=1).mean()


def reliable_pairs(z: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """[texts, texts] masks of positive and negative pairs, for unit-length z.

    Positive pairs are the edges of the symmetric kNN graph (Eq. 14, 16), which always lie in one
    of its connected components. Negative pairs lie in different components (Eq. 15, 17).
    """
    near = (z @ z.T).fill_diagonal_(-torch.inf).topk(min(k, len(z) - 1)).indices
    edges = torch.zeros(len(z), len(z), dtype=torch.bool, device=z.device).scatter_(1, near, True)
    targets = near.numpy(force=True).ravel()
    sources = np.arange(len(z)).repeat(near.shape[1])
    graph = scipy.sparse.csr_array((np.ones(len(targets)), (sources, targets)), edges.shape)
    component = torch.tensor(connected_components(graph, directed=False)[1], device=z.device)
    return edges | edges.T, component[:, None] != component
