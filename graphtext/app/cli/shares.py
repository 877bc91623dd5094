from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphtext.app.cli import options

if TYPE_CHECKING:
    from graphtext.data.tables import Options


@click.command()
@click.argument("model", type=Path)
@click.argument("file", type=Path)
@options.text
@click.option("--by", metavar="COL", help="Give shares for each value of this column.")
@click.option("--ignore-labels", is_flag=True, help="Predict the rows that have a label too.")
@options.style
@options.reading
@options.device
@options.plugins
def shares(
    model: Path,
    file: Path,
    text: tuple[str, ...],
    by: str | None,
    ignore_labels: bool,
    style: str,
    as_json: bool,
    reading: "Options",
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Estimate each class's share of FILE, corrected for the errors of MODEL."""
    from graphtext.app.sheets.counting import tally
    from graphtext.core.plugins import load_plugins
    from graphtext.data.tables.examples import open_texts
    from graphtext.model.predictor import Predictor
    from graphtext.studies.report import scores

    load_plugins(plugins)
    predictor = Predictor.load(model, device)
    with open_texts(file, reading, text, predictor.card.data.text_columns) as (table, columns):
        tallies = tally(predictor, table, columns, by, not ignore_labels)
    options.print_sheet(scores.shares(tallies, file.name, by is not None), style, as_json)
