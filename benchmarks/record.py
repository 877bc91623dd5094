"""Where the benchmarks' figures are kept, and the machine that they came from."""

import json
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from graphtext.resources.files import atomic

RESULTS = Path(__file__).with_name("results")
SCRATCH = Path("runs/benchmarks")


def machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return {
        "cpu": model[1] if model else platform.processor(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "python": platform.python_version(),
        **{package: version(package) for package in ("torch", "dgl", "numba")},
    }


def record(benchmark: str, entry: str, figures: dict[str, Any]) -> None:
    """Replace one entry of results/BENCHMARK.json. Several processes may do so at once."""
    path = RESULTS / f"{benchmark}.json"
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with FileLock(SCRATCH / f".{benchmark}.lock"), atomic(path) as draft:
        entries = json.loads(path.read_text()) if path.exists() else {}
        entries[entry] = figures | {"machine": machine()}
        draft.write_text(json.dumps(dict(sorted(entries.items())), indent=1) + "\n")
