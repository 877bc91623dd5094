"""Wall time and peak memory of one seed, first with an empty cache and then with a warm one.

python benchmarks/cost.py misl_ohsumed
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from record import record

from graphtext.resources.cache import cache_folder

DOWNLOADS = ("downloads", "spacy")


def measure(recipe: str, cache: Path, out: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "graphtext", "run", recipe, "--seeds", "1", "--out", str(out)]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"GRAPHTEXT_CACHE": str(cache)})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{recipe} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": round(time.perf_counter() - start, 1), "peak_gb": round(peak / 1e9, 2)}


@click.command(help=__doc__)
@click.argument("recipe")
def main(recipe: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        cache.mkdir()
        for name in DOWNLOADS:  # What has been downloaded before is not timed.
            (cache_folder() / name).mkdir(exist_ok=True)
            (cache / name).symlink_to(cache_folder() / name)
        figures = {run: measure(recipe, cache, Path(scratch, run)) for run in ("first", "warm")}
    record("cost", recipe, figures)
    click.echo(figures)


if __name__ == "__main__":
    main()
