from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphtext.cli import options

if TYPE_CHECKING:
    from graphtext.tables import Options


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
    from graphtext import labelling
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts
    from graphtext.report import scores

    load_parts(plugins)
    classifier = Classifier.load(model, device)
    seen = classifier.card_.data.text_columns
    with labelling.open_texts(file, reading, text, seen) as (table, columns):
        tallies = labelling.tally(classifier, table, columns, by, not ignore_labels)
    options.print_sheet(scores.shares(tallies, file.name, by is not None), style, as_json)
