"""A graph with several types of edge, held as one matrix so that one pass reads them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from graphtext.ops.sparse import Sparse


@dataclass(frozen=True, eq=False)
class Multigraph:
    adjacency: Sparse
    """[nodes, nodes]. A pair of nodes has one entry for each type of edge that joins them."""
    types: Tensor
    """[entries], int64: the type of each."""
    type_count: int

    @classmethod
    def of(cls, adjacency: Sparse) -> Self:
        """A graph with one type of edge."""
        return cls(adjacency, torch.zeros_like(adjacency.indices), 1)

    def to(self, device: torch.device) -> "Multigraph":
        return Multigraph(self.adjacency.to(device), self.types.to(device), self.type_count)

    @cached_property
    def degrees(self) -> Tensor:
        """[entries]: how many edges of that entry's type its target receives."""
        groups = self.adjacency.row_indices * self.type_count + self.types
        return torch.bincount(groups).index_select(0, groups)

    @cached_property
    def merged(self) -> tuple[Sparse, Tensor]:
        """Each joined pair once, and [types, pairs]: its share in each type's mean, in float64."""
        edges = self.adjacency
        pairs, places = (edges.row_indices * edges.rows + edges.indices).unique(return_inverse=True)
        starts = torch.arange(edges.rows + 1, device=pairs.device) * edges.rows
        distinct = Sparse(
            torch.searchsorted(pairs, starts),
            pairs % max(1, edges.rows),
            edges.values.new_ones(len(pairs)),
            edges.rows,
        )
        shares = pairs.new_zeros(self.type_count, len(pairs), dtype=torch.float64)
        shares.index_put_((self.types, places), self.degrees.double().reciprocal(), accumulate=True)
        return distinct, shares
