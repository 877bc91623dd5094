import click

from graphtext.cli import options


@click.command("list")
@click.argument("kind", required=False)
@options.plugins
def list_parts(kind: str | None, plugins: tuple[str, ...]) -> None:
    """List all parts and recipes, or the parts of one KIND with their options."""
    from graphtext.plugins import load_parts
    from graphtext.recipe import bundled_recipes
    from graphtext.registry import REGISTRIES, registry
    from graphtext.report import terminal

    load_parts(plugins)
    if kind is None:
        terminal.show(terminal.kinds_table(REGISTRIES, list(bundled_recipes())))
    elif kind in ("recipe", "recipes"):
        click.echo("\n".join(bundled_recipes()))
    else:
        singular = {name + ending: name for name in REGISTRIES for ending in ("s", "es")}
        terminal.show(terminal.parts_table(registry(singular.get(kind, kind))))
