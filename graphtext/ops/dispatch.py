"""Pick a device's kernels. They are imported on first use, so a host needs only its own."""

import importlib
from types import ModuleType

import torch
from torch import Tensor

_DTYPES = {"cpu": (torch.float32, torch.float64), "cuda": (torch.float32, torch.bfloat16)}


def kernels_for(x: Tensor) -> ModuleType:
    """`ops.cpu` or `ops.cuda`, which have the same functions."""
    if x.dtype not in _DTYPES.get(x.device.type, ()):
        raise TypeError(f"There is no kernel for {x.dtype} on {x.device}. Supported: {_DTYPES}")
    return importlib.import_module(f"graphtext.ops.{x.device.type}")
