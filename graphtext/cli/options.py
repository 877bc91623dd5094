"""Options that several commands share."""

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
sheet = click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
header = click.option(
    "--header", type=click.IntRange(min=0), metavar="ROW", help="The header's row, or 0 for none."
)
encoding = click.option("--encoding", metavar="NAME", help="Of a text file, such as cp1252.")
