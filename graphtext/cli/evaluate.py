from pathlib import Path

import click

from graphtext.cli import options


@click.command()
@click.argument("model", type=Path)
@click.argument("file", type=Path)
@options.text
@options.label
@click.option("--json", "as_json", is_flag=True, help="Print only the four scores, as fractions.")
@options.sheet
@options.header
@options.encoding
@options.device
@options.plugins
def evaluate(
    model: Path,
    file: Path,
    text: tuple[str, ...],
    label: str | None,
    as_json: bool,
    sheet: str | None,
    header: int | None,
    encoding: str | None,
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Score MODEL on the labelled rows of FILE, which it should not have been trained on."""
    from graphtext import labelling, tables
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts
    from graphtext.report import terminal

    load_parts(plugins)
    classifier = Classifier.load(model, device)
    trained_on = classifier.card_.data.text_columns
    names = [*(text or trained_on), *filter(None, [label])]
    with tables.open_table(file, tables.Options(encoding, sheet, header, names)) as table:
        examples = labelling.read_examples(table, text, label, trained_on)
    evaluation = labelling.score_examples(classifier, examples)
    if as_json:
        click.echo(evaluation.scores.model_dump_json())
    else:
        terminal.show_evaluation(evaluation, f"{file.name}: scores in percent")
