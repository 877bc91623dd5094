"""Choose where a model runs."""

import re

import torch

from graphtext.errors import GraphtextError


def choose_device(name: str | None = None) -> torch.device:
    """The named device or, by default, CUDA if there is one."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise GraphtextError(f"The device must be cpu, cuda or cuda:N, not {name!r}.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (found := torch.cuda.device_count()):
        raise GraphtextError(f"There is no {name}: torch sees {found} GPUs. Use --device cpu.")
    return device
