from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphtext.cli import options

if TYPE_CHECKING:
    from graphtext.tables import Options


@click.command()
@click.argument("file", type=Path)
@click.option("--out", type=Path, required=True, metavar="MODEL", help="The folder to save in.")
@options.text
@options.label
@click.option("--labels-as-typed", is_flag=True, help="Take a label such as a|b for one class.")
@click.option("--unlabelled", type=Path, metavar="FILE", help="More texts to learn from.")
@click.option("--recipe", default="default", metavar="RECIPE", show_default=True)
@click.option("--language", metavar="CODE", help="Such as en, de or zh. [default: detected]")
@options.settings
@options.reading
@options.device
@options.plugins
def train(
    file: Path,
    out: Path,
    text: tuple[str, ...],
    label: str | None,
    labels_as_typed: bool,
    unlabelled: Path | None,
    recipe: str,
    language: str | None,
    settings: tuple[str, ...],
    reading: "Options",
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Learn from the labelled rows of FILE, and from the texts of its other rows.

    FILE is .xlsx, .csv, .tsv, .jsonl or .parquet, fastText's lines, or a folder for each class.
    """
    from graphtext import labelling, progress
    from graphtext.classifier import Classifier
    from graphtext.pipeline.storage import check_replaceable, trained_on
    from graphtext.plugins import load_parts
    from graphtext.report import page, scores

    load_parts(plugins)
    check_replaceable(out)
    earlier = trained_on(out)
    with labelling.open_examples(file, reading, text, label, earlier=earlier) as (table, examples):
        if not labels_as_typed:
            labelling.refuse_lists(table, examples)
    labelling.point_out_rare_classes(examples)
    pool = labelling.read_texts(unlabelled, examples.text_columns) if unlabelled else []
    classifier = Classifier(recipe, language=language, settings=settings, device=device)
    card = classifier.fit(examples.texts, examples.labels, pool).card_
    card.data.source = file.name
    card.data.text_columns, card.data.label_column = examples.text_columns, examples.label_column
    classifier.pipeline_.renumber(examples.rows)
    classifier.pipeline_.save(out, page.render(file.name, list(page.of_model(card))))
    title = f"On the labelled texts, by {card.estimated_by}, in percent"
    scores.show_evaluation(card.estimate, title)
    if expectation := scores.expectation(card):
        click.secho(expectation, bold=True)
    progress.note(
        f"Learned from {sum(card.data.labelled.values()):,} labelled and {card.data.unlabelled:,} "
        f"unlabelled texts. The model is in {out}, with a report.html"
    )
