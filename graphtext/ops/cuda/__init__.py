"""CUDA kernels, in Triton. They accumulate in float32 and use no atomics, so results repeat."""

from graphtext.ops.cuda.gated_message import gated_message, gated_message_backward
from graphtext.ops.cuda.spmm import sddmm, spmm

__all__ = ["gated_message", "gated_message_backward", "sddmm", "spmm"]
