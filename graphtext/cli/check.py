import click

from graphtext.cli import options
from graphtext.errors import printable


@click.command()
@click.argument("recipe")
@options.settings
@options.plugins
def check(recipe: str, settings: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Validate RECIPE and its variants, without building or downloading anything."""
    from graphtext.plugins import load_parts
    from graphtext.recipe import Cookbook

    load_parts(plugins)
    book = Cookbook(recipe, settings)
    click.echo(printable(f"{recipe} is valid. Variants: {', '.join(book.resolve(book.variants))}."))
