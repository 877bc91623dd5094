from pathlib import Path

import click

from graphtext.cli import options


@click.command()
@click.argument("recipe")
@click.option(
    "--variant", "variants", multiple=True, metavar="NAME", help="Repeatable. [default: full]"
)
@click.option("--all-variants", is_flag=True, help="Run every variant of the recipe.")
@click.option("--seeds", type=click.IntRange(min=1), metavar="N", help="Run seeds 0 to N - 1.")
@options.settings
@click.option("--out", type=Path, metavar="DIR", help="Where results go. [default: runs/RECIPE]")
@options.device
@options.plugins
def run(
    recipe: str,
    variants: tuple[str, ...],
    all_variants: bool,
    seeds: int | None,
    settings: tuple[str, ...],
    out: Path | None,
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Train and score RECIPE over several seeds.

    Run the same command again to resume from the first unfinished seed.
    """
    if variants and all_variants:
        raise click.UsageError("Give either --variant or --all-variants.")

    from graphtext import progress
    from graphtext.experiment import Experiment
    from graphtext.plugins import load_parts
    from graphtext.recipe import FULL, Cookbook
    from graphtext.report import terminal

    load_parts(plugins)
    book = Cookbook(recipe, [*settings, f"seeds={seeds}"] if seeds else settings)
    chosen = book.variants if all_variants else variants or [FULL]
    experiment = Experiment(book, chosen, device)
    folder = experiment.folder(out)
    results = experiment.run(folder)
    terminal.show(terminal.scores_table(results))
    if any(variant.learned for variant in results.values()):
        terminal.show(terminal.learned_table(results))
    progress.note(f"Results are in {folder.path}")
