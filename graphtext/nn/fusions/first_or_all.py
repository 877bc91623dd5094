"""Concatenation in which the labels decide whether the further views count."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor

from graphtext.core.registry import register
from graphtext.graphs import Batch
from graphtext.nn.parts import Fusion


@register("fusion", "first_or_all")
class FirstOrAll(Fusion):
    """The views side by side. The solver `linear` may set all but the first to zero."""

    foldable = True
    further_views: Tensor

    def __init__(self, in_widths: Sequence[int]) -> None:
        super().__init__()
        self._in_widths, self.width = in_widths, sum(in_widths)
        self.register_buffer("further_views", torch.tensor(1.0))

    def alternatives(self) -> list[Self]:
        if len(self._in_widths) == 1:
            return [self]
        first_alone = type(self)(self._in_widths)
        first_alone.further_views = torch.zeros_like(self.further_views)
        return [self, first_alone]

    def forward(self, views: Sequence[Tensor], batch: Batch | None) -> Tensor:
        first, *further = views
        return torch.cat([first, *(self.further_views * view for view in further)], dim=1)

    def findings(self) -> dict[str, float]:
        return {"further_views": self.further_views.item()}
