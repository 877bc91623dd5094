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
@options.label
@click.option("--json", "as_json", is_flag=True, help="Print only the four scores, as fractions.")
@options.reading
@options.device
@options.plugins
def evaluate(
    model: Path,
    file: Path,
    text: tuple[str, ...],
    label: str | None,
    as_json: bool,
    reading: "Options",
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Score MODEL on the labelled rows of FILE that it was not trained on."""
    from graphtext import labelling
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts
    from graphtext.report import scores

    load_parts(plugins)
    classifier = Classifier.load(model, device)
    seen = classifier.card_.data
    with labelling.open_examples(file, reading, text, label, seen) as (_, examples):
        evaluation = labelling.score_examples(classifier, examples)
    if as_json:
        click.echo(evaluation.scores.model_dump_json())
    else:
        scores.show_evaluation(evaluation, f"{file.name}: scores in percent")
