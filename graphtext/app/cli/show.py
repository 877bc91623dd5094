import click

from graphtext.app.cli import options


@click.command()
@click.argument("recipe")
@click.option("--variant", default="full", metavar="NAME", show_default=True)
@options.settings
@options.plugins
def show(recipe: str, variant: str, settings: tuple[str, ...], plugins: tuple[str, ...]) -> None:
    """Print RECIPE with every default filled in."""
    from graphtext.core.plugins import load_plugins
    from graphtext.model.recipe import Cookbook

    load_plugins(plugins)
    book = Cookbook(recipe, settings)
    resolved = book.resolve([variant])[variant]
    click.echo(
        f"# Variant {variant}, of: {', '.join(book.variants)}\n{resolved.to_yaml()}", nl=False
    )
