"""The `graphtext` command. Each command imports what it needs when run, so `--help` is instant."""

from typing import Any

import click

from graphtext.cli import check, list_parts, run, show
from graphtext.errors import GraphtextError, printable


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one.
        except (GraphtextError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(
    cls=_Group,
    commands=[run.run, list_parts.list_parts, show.show, check.check],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="graphtext")
def main() -> None:
    """Classify text with graphs.

    A RECIPE is a YAML file, or the name of a bundled one. Start with: graphtext run misl_demo
    """
