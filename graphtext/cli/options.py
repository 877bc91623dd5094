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
