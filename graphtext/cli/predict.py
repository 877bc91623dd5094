from pathlib import Path

import click

from graphtext.cli import options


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
@options.sheet
@options.header
@options.encoding
@options.device
@options.plugins
def predict(
    model: Path,
    file: Path,
    text: tuple[str, ...],
    out: Path | None,
    top_k: int,
    sheet: str | None,
    header: int | None,
    encoding: str | None,
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Copy FILE with two more columns: each row's predicted label, and its confidence.

    FILE is as for train, or has one text a line, or is - for standard input.
    """
    from graphtext import labelling, progress, tables
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts

    if out:
        tables.check_output(out, [file, model])
    load_parts(plugins)
    classifier = Classifier.load(model, device)
    trained_on, top_k = classifier.card_.data.text_columns, min(top_k, len(classifier.classes_))
    with tables.open_table(
        file, tables.Options(encoding, sheet, header, text or trained_on)
    ) as table:
        columns = tables.text_columns(table, text, trained_on)
        labelling.describe(table, columns)
        names = labelling.added_columns(table, top_k)
        tables.write_table(out, table, names, labelling.answers(classifier, table, columns, top_k))
    if out:
        progress.note(f"The labels are in {out}")
