"""Wall time and peak memory of one seed, first with an empty cache and then with a warm one.

python benchmarks/cost.py misl_ohsumed
python benchmarks/cost.py textgsl_20ng --warm --set solver.epochs=1
"""

import click
from processes import empty_cache, measure
from record import record

from graphtext.core.resources.cache import cache_folder


@click.command(help=__doc__)
@click.argument("recipe")
@click.option("--warm", is_flag=True, help="Run once, on your own cache as it is.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE")
def main(recipe: str, warm: bool, settings: tuple[str, ...]) -> None:
    command = ["-m", "graphtext", "run", recipe, "--seeds=1", *(f"--set={s}" for s in settings)]
    with empty_cache() as scratch:
        figures = {
            run: measure(cache_folder() if warm else scratch, *command, "--out", scratch / run)
            for run in (["warm"] if warm else ["first", "warm"])
        }
    record("cost", " ".join([recipe, *settings]), figures)
    click.echo(figures)


if __name__ == "__main__":
    main()
