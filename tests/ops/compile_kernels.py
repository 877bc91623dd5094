"""Compile each kernel for two GPUs, with the arguments that the ops really pass. Needs no GPU."""

import sys

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from graphtext.ops import conformance, cuda

POINTERS = {torch.int64: "*i64", torch.float32: "*fp32", torch.bfloat16: "*bf16"}


def compile_instead(kernel, grid, *tensors, **scalars):
    constants = {p.name: scalars[p.name] for p in kernel.params if p.is_constexpr}
    signature = dict(zip(kernel.arg_names, (POINTERS[t.dtype] for t in tensors), strict=False))
    signature |= {name: "constexpr" if name in constants else "i32" for name in scalars}
    for target in (80, 90):
        source = ASTSource(kernel, signature, constants)
        assert triton.compile(source, target=GPUTarget("cuda", target, 32)).asm["cubin"]
        print(kernel.__name__, dtype, f"sm_{target}")


for name in ("spmm", "gated_message"):
    sys.modules[f"graphtext.ops.cuda.{name}"].launch = compile_instead

edges = conformance.awkward_graphs()["a hub"].adjacency
for dtype in (torch.float32, torch.bfloat16):
    h = torch.ones(edges.rows, 96, dtype=dtype)
    inputs = edges, edges.values, h, torch.ones(96), torch.ones(())
    cuda.spmm(edges, h)
    cuda.sddmm(edges, h, h)
    cuda.gated_message_backward(*inputs, cuda.gated_message(*inputs)[1], h)
