"""Check the CUDA kernels against a float64 reference, then time them beside their peers.

PYTHONPATH=. python benchmarks/gpu_kernels.py [options of `graphtext bench kernels`]

It needs only torch, Triton, NumPy, SciPy, click and rich.
"""

import sys
from itertools import product

import click
import torch

from graphtext.app.cli.bench import kernels
from graphtext.ops import conformance, stock


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.option("--device", type=click.Choice(["cuda", "cpu"]), default="cuda")
@click.argument("options", nargs=-1)
def main(device: str, options: tuple[str, ...]) -> None:
    on_gpu = device == "cuda"
    if on_gpu and not torch.cuda.is_available():
        sys.exit("torch sees no GPU here. --device cpu runs the same steps on the CPU kernels.")
    dtypes = [torch.float32, torch.bfloat16] if on_gpu else [torch.float32]
    widths = [1, 17, 96, 300] if on_gpu else [96]
    for (name, graph), width, dtype in product(
        conformance.awkward_graphs().items(), widths, dtypes
    ):
        click.echo(f"Checking {name}, width {width}, {dtype}", err=True)
        conformance.check(graph, width, dtype, device, reference=stock)
    kernels(["--device", device, *options])


if __name__ == "__main__":
    main()
