import click

from graphtext.cli import options
from graphtext.escaping import printable


@click.command()
@click.argument("recipe")
@options.settings
@options.plugins
def check(recipe: str, settings: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Validate RECIPE with its variants and studies, without building or downloading anything."""
    from graphtext.plugins import load_parts
    from graphtext.recipe import Cookbook

    load_parts(plugins)
    book = Cookbook(recipe, settings)
    in_studies = [name for study in book.studies for name in book.study(study, quiet=True)]
    book.resolve(list(dict.fromkeys([*book.variants, *book.baselines, *in_studies])))
    contents = {"Variants": book.variants, "Baselines": book.baselines, "Studies": book.studies}
    lines = (f"{kind}: {', '.join(names)}." for kind, names in contents.items() if names)
    click.echo(printable(f"{recipe} is valid. " + "\n".join(lines)))
