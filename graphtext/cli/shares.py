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
@click.option("--ignore-labels", is_flag=True, help="Predict the rows that have a label too.")
@options.style
@options.reading
@options.device
@options.plugins
def shares(
    model: Path,
    file: Path,
    text: tuple[str, ...],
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
        tally = labelling.tally(classifier, table, columns, not ignore_labels)
    title = f"{file.name}: class shares among {tally.texts:,} texts"
    title += f", {tally.labelled:,} of them labelled" if tally.labelled else ""
    options.print_sheet(scores.shares(tally.shares(), title), style, as_json)
