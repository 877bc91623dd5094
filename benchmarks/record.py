"""Where the benchmarks' figures are kept, and the machine that they came from."""

import json
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

from graphtext.core.resources.drafts import atomic
from graphtext.studies.bench.machine import describe

RESULTS = Path(__file__).with_name("results")
SCRATCH = Path("runs/benchmarks")


def record(benchmark: str, entry: str, figures: dict[str, Any]) -> None:
    """Replace one entry of results/BENCHMARK.json. Several processes may do so at once."""
    path = RESULTS / f"{benchmark}.json"
    machine = describe(torch.device("cpu"))
    machine.pop("graphtext")  # The commit that holds the figures says which code made them.
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with FileLock(SCRATCH / f".{benchmark}.lock"), atomic(path) as draft:
        entries = json.loads(path.read_text()) if path.exists() else {}
        entries[entry] = figures | {"machine": machine}
        draft.write_text(json.dumps(dict(sorted(entries.items())), indent=1) + "\n")
