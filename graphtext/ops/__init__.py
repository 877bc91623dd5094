"""Message passing. Each op is one function, and the tensors' device picks its kernel."""

from graphtext.ops.sparse import Sparse
from graphtext.ops.spmm import spmm

__all__ = ["Sparse", "spmm"]
