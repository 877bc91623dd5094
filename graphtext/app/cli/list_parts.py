import click

from graphtext.app.cli import options


@click.command("list")
@click.argument("kind", required=False)
@options.style
@options.plugins
def list_parts(kind: str | None, style: str, as_json: bool, plugins: tuple[str, ...]) -> None:
    """List all parts and recipes, or the parts of one KIND (or all) with options and origins."""
    from graphtext.core.plugins import load_plugins
    from graphtext.core.registry import REGISTRIES, registry
    from graphtext.model.recipe import bundled_recipes
    from graphtext.studies.report import parts

    load_plugins(plugins)
    if kind is None:
        options.print_sheet(parts.kinds(list(bundled_recipes())), style, as_json)
    elif kind == "all":
        for each in REGISTRIES.values():
            options.print_sheet(parts.parts(each), style, as_json)
            click.echo()
    elif kind in ("recipe", "recipes"):
        click.echo("\n".join(bundled_recipes()))
    else:
        singular = {name + ending: name for name in REGISTRIES for ending in ("s", "es")}
        options.print_sheet(parts.parts(registry(singular.get(kind, kind))), style, as_json)
