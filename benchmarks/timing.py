"""Time several contestants fairly."""

import time
from collections.abc import Callable, Mapping
from statistics import median

import torch


def interleaved(
    contestants: Mapping[str, Callable[[], object]], rounds: int = 7
) -> dict[str, float]:
    """Median milliseconds. They take turns, so that noise falls on all, after an untimed round."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(1 + rounds):
        for name, contestant in contestants.items():
            start = _now()
            contestant()
            times[name].append(_now() - start)
    return {name: round(1000 * median(seconds[1:]), 3) for name, seconds in times.items()}


def _now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()
