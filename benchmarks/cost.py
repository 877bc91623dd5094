"""Wall time and peak memory of one seed, first with an empty cache and then with a warm one.

python benchmarks/cost.py misl_ohsumed
"""

import click
from processes import empty_cache, measure
from record import record


@click.command(help=__doc__)
@click.argument("recipe")
def main(recipe: str) -> None:
    with empty_cache() as cache:
        figures = {
            run: measure(
                cache, "-m", "graphtext", "run", recipe, "--seeds", 1, "--out", cache / run
            )
            for run in ("first", "warm")
        }
    record("cost", recipe, figures)
    click.echo(figures)


if __name__ == "__main__":
    main()
