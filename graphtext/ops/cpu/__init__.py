"""Threaded and vectorised CPU kernels, in Numba."""

from graphtext.ops.cpu import gru
from graphtext.ops.cpu.gated_message import gated_message, gated_message_backward
from graphtext.ops.cpu.launch import launch, run
from graphtext.ops.cpu.matmul import beats_torch, matmul
from graphtext.ops.cpu.spmm import sddmm, spmm

__all__ = [
    "beats_torch",
    "gated_message",
    "gated_message_backward",
    "gru",
    "launch",
    "matmul",
    "run",
    "sddmm",
    "spmm",
]
