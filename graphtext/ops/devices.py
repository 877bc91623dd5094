"""Choose where a model runs."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from graphtext import ops
from graphtext.core import progress
from graphtext.core.errors import GraphtextError


def choose_device(name: str | None = None, cpu_only: Sequence[str] = ()) -> torch.device:
    """The named device or, by default, CUDA if there is one that can run the recipe.

    `cpu_only` names the recipe's parts that cannot run on CUDA.
    """
    if name == "cpu" or (name is None and not torch.cuda.is_available()):
        return torch.device("cpu")
    if name and not re.fullmatch(r"cuda(:(0|[1-9][0-9]?))?", name):
        raise GraphtextError(f"The device must be cpu, cuda or cuda:N, not {name!r}.")
    device = torch.device(name or "cuda")
    if (device.index or 0) >= (found := torch.cuda.device_count()):
        raise GraphtextError(f"There is no {name}: torch sees {found} GPUs. Use --device cpu.")
    obstacle = f"{', '.join(cpu_only)} runs only on the CPU" if cpu_only else _kernel_fault(device)
    if obstacle and name:
        raise GraphtextError(f"{name} cannot be used: {obstacle}. Use --device cpu.")
    if obstacle:
        progress.note(f"Using the CPU: {obstacle}")
    return torch.device("cpu") if obstacle else device


@cache
def _kernel_fault(device: torch.device) -> str | None:
    try:
        ops.spmm(ops.Sparse.from_scipy(np.eye(1)).to(device), torch.ones(1, 1, device=device))
    except Exception as error:  # Triton's errors share no base class.
        return f"the CUDA kernels, which need Triton and a C compiler, failed ({error})"
    return None
