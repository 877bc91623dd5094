"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

plugins = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    metavar="FILE_OR_MODULE",
    help="Load the parts that this Python file or module registers. Repeatable.",
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a setting, as in solver.lr=3e-4. Repeatable.",
)
device = click.option(
    "--device", metavar="NAME", help="cpu, cuda or cuda:N. [default: cuda if there is one]"
)
text = click.option(
    "--text",
    "text",
    multiple=True,
    metavar="COL",
    help="The column of texts, by name or number. Repeat it to join columns.",
)
label = click.option("--label", metavar="COL", help="The column of labels, by name or number.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Options on how to read FILE. The command gets them together, as `reading`."""

    @click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
    @click.option(
        "--header",
        type=click.IntRange(min=0),
        metavar="ROW",
        help="The header's row, or 0 for none.",
    )
    @click.option("--encoding", metavar="NAME", help="Of a text file, such as cp1252.")
    @click.option(
        "--format", type=click.Choice(["csv", "jsonl", "fasttext", "lines"]), help="Of a text file."
    )
    @wraps(command)
    def bundled(**given: Any) -> None:
        from graphtext.tables import Options

        options = {name: given.pop(name) for name in ("sheet", "header", "encoding", "format")}
        command(reading=Options(**options), **given)

    return bundled
