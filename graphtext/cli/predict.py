from dataclasses import replace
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
@click.option(
    "--out",
    type=Path,
    metavar="FILE",
    help=".xlsx, .csv, .tsv, .jsonl or .parquet. [default: CSV on standard output]",
)
@click.option(
    "--top-k", type=click.IntRange(min=1), default=1, metavar="K", help="Labels to give each row."
)
@options.reading
@options.device
@options.plugins
def predict(
    model: Path,
    file: Path,
    text: tuple[str, ...],
    out: Path | None,
    top_k: int,
    reading: "Options",
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Copy FILE with two more columns: each row's predicted label, and its confidence.

    FILE is as for train, or has one text a line, or is - for standard input.
    """
    from graphtext import labelling, progress, tables
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts

    load_parts(plugins)
    classifier = Classifier.load(model, device)
    seen, top_k = classifier.card_.data, min(top_k, len(classifier.classes_))
    if out:  # A file with the training file's name probably holds the user's labels.
        tables.check_output(out, [file, model, out.parent / (seen.source or model.name)])
    with tables.open_table(file, replace(reading, names=text or seen.text_columns)) as table:
        columns = tables.text_columns(table, text, seen.text_columns)
        labelling.describe(table, columns)
        names = labelling.added_columns(table, top_k)
        tables.write_table(out, table, names, labelling.answers(classifier, table, columns, top_k))
    if out:
        progress.note(f"The labels are in {out}")
