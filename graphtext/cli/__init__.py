"""The `graphtext` command. Each command imports what it needs when run, so `--help` is instant."""

import sys
from io import TextIOWrapper
from typing import Any

import click

from graphtext.cli import (
    bench,
    check,
    draw,
    evaluate,
    list_parts,
    predict,
    review,
    run,
    sample,
    serve,
    shares,
    show,
    train,
)
from graphtext.errors import GraphtextError
from graphtext.escaping import printable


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
    commands=[
        sample.sample,
        train.train,
        predict.predict,
        evaluate.evaluate,
        review.review,
        shares.shares,
        serve.serve,
        run.run,
        bench.bench,
        draw.draw,
        list_parts.list_parts,
        show.show,
        check.check,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="graphtext")
def main() -> None:
    """Classify text with graphs.

    To label a spreadsheet, use train and then predict. For experiments, use run: a RECIPE is a
    YAML file, or the name of a bundled one.
    """
    if isinstance(sys.stdout, TextIOWrapper):  # Results hold users' texts, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
