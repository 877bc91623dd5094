"""Check the CUDA kernels against a float64 reference, then time them beside plain torch.

PYTHONPATH=. python benchmarks/gpu_kernels.py

It needs only torch, Triton, NumPy and SciPy, and prints its figures as JSON.
"""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any

import numpy as np
import torch
from timing import interleaved

from graphtext import ops
from graphtext.ops import conformance, stock

TOKENS, DEGREE = 128, 9  # in each synthetic text, and into each token


def synthetic_batch(texts: int) -> ops.Multigraph:
    draw, targets = np.random.default_rng(0).integers, np.arange(texts * TOKENS).repeat(DEGREE)
    sources = targets // TOKENS * TOKENS + draw(TOKENS, size=len(targets))
    types = draw(conformance.TYPES, size=len(targets))
    return conformance.multigraph(texts * TOKENS, sources, targets, types)


def forward_and_backward(op: Callable[..., Any], graph: Any, *inputs: torch.Tensor) -> None:
    torch.autograd.grad(op(graph, *inputs), inputs, inputs[0].detach())


def time_ops(graph: ops.Multigraph, width: int, dtype: torch.dtype) -> dict[str, Any]:
    shapes = (graph.adjacency.rows, width), (width,), (), (graph.type_count,)
    h, *gate = (
        torch.randn(shape, dtype=dtype, device=graph.types.device, requires_grad=True)
        for shape in shapes
    )
    calls = {"spmm": (graph.adjacency, h), "gated_message": (graph, h, *gate)}
    return {
        name: interleaved(
            {
                label: partial(forward_and_backward, getattr(home, name), *arguments)
                for label, home in {"fused_ms": ops, "torch_ms": stock}.items()
            }
        )
        for name, arguments in calls.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--texts", type=int, nargs="+", default=[64, 1024], help="batch sizes")
    options = parser.parse_args()
    on_gpu = options.device == "cuda"
    if on_gpu and not torch.cuda.is_available():
        sys.exit("torch sees no GPU here. --device cpu runs the same steps on the CPU kernels.")
    dtypes = [torch.float32, torch.bfloat16] if on_gpu else [torch.float32]
    widths = [1, 17, 96, 300] if on_gpu else [96]
    for (name, graph), width, dtype in product(
        conformance.awkward_graphs().items(), widths, dtypes
    ):
        print(f"Checking {name}, width {width}, {dtype}", file=sys.stderr)
        conformance.check(graph, width, dtype, options.device, reference=stock)
    timings = [
        {"nodes": texts * TOKENS, "width": 96, "dtype": str(dtype)}
        | time_ops(synthetic_batch(texts).to(torch.device(options.device)), 96, dtype)
        for texts, dtype in product(options.texts, dtypes)
    ]
    host = {"gpu": torch.cuda.get_device_name(), "triton": version("triton")} if on_gpu else {}
    print(json.dumps({**host, "torch": torch.__version__, "timings": timings}, indent=1))


if __name__ == "__main__":
    main()
