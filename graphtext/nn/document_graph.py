"""Smoothing over a nearest-neighbour graph of the training corpus, which the model stores."""

from dataclasses import replace
from typing import Annotated, Any

import torch
from pydantic import Field, PositiveInt
from torch import Tensor
from torch.nn import functional

from graphtext import ops
from graphtext.graphs import Batch
from graphtext.nn.parts import Encoder
from graphtext.registry import register

_BLOCK = 1 << 22  # cosines held at once
_SAME = 0.9999  # A stored text that is this near is the text itself, and no neighbour of it.
_WHITENING = 0.15  # Strong directions are often boilerplate, so they count less in the search.

_Share = Annotated[float, Field(ge=0, le=1)]


@register("encoder", "document_graph")
class DocumentGraph(Encoder):
    """Each text becomes a share `own` of itself, plus the mean of stored texts two hops away.

    The solver picks one of the shares in `own`. Texts are stored as vectors in the corpus's `rank`
    main directions. A new text links to them and never to another new text.
    """

    accepts = ("documents",)
    basis: Tensor
    centre: Tensor
    emphasis: Tensor
    keys: Tensor
    trust: Tensor
    values: Tensor

    def __init__(
        self,
        in_width: int,
        neighbours: PositiveInt = 20,
        own: Annotated[tuple[_Share, ...], Field(min_length=1)] = (0.6, 0.35, 1.0),
        rank: PositiveInt = 256,
    ) -> None:
        super().__init__()
        self.width, self.neighbours, self.rank = in_width, neighbours, rank
        self.choices = own
        self.register_buffer("choice", torch.tensor(own[0]))
        for name in ("basis", "centre", "emphasis", "keys", "trust", "values"):
            self.register_buffer(name, torch.empty(0))

    def prime(self, x: Tensor) -> None:
        self.centre = x.mean(dim=0)
        x = functional.normalize(x - self.centre)
        variances, directions = torch.linalg.eigh(x.T @ x)
        self.basis = directions[:, -self.rank :].contiguous()
        self.emphasis = (variances[-self.rank :] + variances.mean() + 1e-6) ** -_WHITENING
        low = x @ self.basis
        self.keys, self.trust = functional.normalize(low * self.emphasis), x.new_ones(len(x))
        links = self._links(low)
        # A hub is near everything, so it says little about any one text.
        self.trust = (1 + links.indices.bincount(minlength=len(x))).rsqrt()
        self.values = self._mean(links, low)

    def forward(self, x: Tensor, batch: Batch | None) -> Tensor:
        x = functional.normalize(x - self.centre)
        if self.choice == 1:
            return x
        around = self._mean(self._links(x.detach() @ self.basis), self.values) @ self.basis.T
        return functional.normalize(torch.lerp(around, x, self.choice))

    def findings(self) -> dict[str, float]:
        return {"own": round(self.choice.item(), 6)}

    def _links(self, low: Tensor) -> ops.Sparse:
        """Each weighs its cosine's lead over the first text left out, so no tie causes a jump."""
        queries = functional.normalize(low * self.emphasis)
        k = min(self.neighbours, len(self.keys) - 1)
        found = [
            torch.threshold_(ops.linear(-block, self.keys), -_SAME, 1.0).topk(k + 1, largest=False)
            for block in queries.split(max(1, _BLOCK // len(self.keys)))
        ]
        distances, near = (torch.cat(each) for each in zip(*found, strict=True))
        weights = distances[:, k:] - distances[:, :k]
        indptr = torch.arange(len(low) + 1, device=low.device) * k
        return ops.Sparse(indptr, near[:, :k].flatten(), weights.flatten(), len(self.keys))

    def _mean(self, links: ops.Sparse, values: Tensor) -> Tensor:
        links = replace(links, values=links.values * self.trust[links.indices])
        totals = ops.spmm(links, values.new_ones(len(values), 1))
        return ops.spmm(links, values) / totals.clamp(min=1e-3)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        for name, buffer in self.named_buffers():  # Their sizes come from the corpus.
            buffer.resize_(state.get(prefix + name, buffer).shape)
        super()._load_from_state_dict(state, prefix, *rest)
