"""`graphtext bench models` on Ohsumed's titles, as in MISL's Table 6, and `bench kernels`.

python benchmarks/bench_tables.py models kernels
"""

import json
import subprocess
import sys

import click
from record import record

from graphtext.studies.bench.lineup import RECIPES

ARGUMENTS = {
    "models": [*RECIPES, "--dataset", "ohsumed_titles", "--rounds", "3"],
    "kernels": ["--rounds", "3"],
}


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, required=True, type=click.Choice(list(ARGUMENTS)))
def main(tables: tuple[str, ...]) -> None:
    for table in tables:
        command = [sys.executable, "-m", "graphtext", "bench", table, *ARGUMENTS[table], "--json"]
        found = json.loads(subprocess.check_output(command))
        record("bench", table, {key: found.get(key) for key in ("notes", "bandwidth GB/s", "rows")})


if __name__ == "__main__":
    main()
