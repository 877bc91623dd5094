"""The sparse matrix that ops read. DGL's PyPI builds are CPU-only; plain tensors move anywhere."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.sparse
import torch
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Sparse:
    """A matrix in CSR form. As a graph, row i lists the nodes that send messages to node i."""

    indptr: Tensor  # [rows + 1], int64
    indices: Tensor  # [entries], int64
    values: Tensor  # [entries]
    columns: int

    @classmethod
    def of(
        cls, indptr: NDArray[Any], indices: NDArray[Any], values: NDArray[Any], columns: int
    ) -> Self:
        arrays = indptr.astype(np.int64), indices.astype(np.int64), values.astype(np.float32)
        bounds, places, weights = map(torch.from_numpy, arrays)
        return cls(bounds, places, weights, columns)

    @classmethod
    def empty(cls, rows: int, columns: int, device: torch.device) -> Self:
        indptr = torch.zeros(rows + 1, dtype=torch.int64, device=device)
        return cls(indptr, indptr[:0], torch.empty(0, device=device), columns)

    @classmethod
    def identity(cls, size: int, device: torch.device) -> Self:
        indptr = torch.arange(size + 1, device=device)
        return cls(indptr, indptr[:-1], torch.ones(size, device=device), size)

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        csr = scipy.sparse.csr_array(matrix)
        return cls.of(csr.indptr, csr.indices, csr.data, csr.shape[1])

    def to_scipy(self) -> Any:
        arrays = (self.values, self.indices, self.indptr)
        return scipy.sparse.csr_array(
            tuple(array.numpy(force=True) for array in arrays), shape=(self.rows, self.columns)
        )

    def to(self, device: torch.device) -> "Sparse":
        arrays = (self.indptr, self.indices, self.values)
        indptr, indices, values = (array.to(device) for array in arrays)
        return Sparse(indptr, indices, values, self.columns)

    @property
    def rows(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def row_indices(self) -> Tensor:
        """The row of each entry."""
        return torch.repeat_interleave(self.indptr.diff(), output_size=len(self.indices))

    @cached_property
    def column_order(self) -> Tensor:
        """The entries' numbers, sorted by column."""
        if not self.indices.is_cpu:
            return torch.argsort(self.indices, stable=True)
        arrays = np.arange(len(self.indices)), self.indices.numpy(), self.indptr.numpy()
        by_counting = scipy.sparse.csr_array(arrays, (self.rows, self.columns)).tocsc()
        return torch.from_numpy(by_counting.data)

    @cached_property
    def transposed(self) -> "Sparse":
        """The transpose, without gradient. It is kept, since each backward pass needs it."""
        order, counts = self.column_order, torch.bincount(self.indices, minlength=self.columns)
        indptr = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
        return Sparse(indptr, self.row_indices[order], self.values.detach()[order], self.rows)

    @cached_property
    def blocks(self) -> NDArray[np.int64]:
        """The bounds of a square matrix's diagonal blocks: the places that no edge crosses."""
        indptr, indices = self.indptr.numpy(), self.indices.numpy()
        highest_before = np.maximum.accumulate(np.r_[-1, indices])[indptr]
        lowest_after = np.minimum.accumulate(np.r_[self.rows, indices[::-1]])[::-1][indptr]
        places = np.arange(self.rows + 1)
        return places[(highest_before < places) & (places <= lowest_after)]
