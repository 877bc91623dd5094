from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphtext.app.cli import options

if TYPE_CHECKING:
    from graphtext.data.tables import Options
    from graphtext.data.tables.examples import Columns
    from graphtext.data.tables.labels import LabelRules


@click.command()
@click.argument("file", type=Path)
@click.option("--out", type=Path, required=True, metavar="MODEL", help="The folder to save in.")
@options.labels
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
    columns: "Columns",
    rules: "LabelRules",
    unlabelled: Path | None,
    recipe: str,
    language: str | None,
    settings: tuple[str, ...],
    reading: "Options",
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Learn from the labelled rows of FILE, and from the texts of its other rows.

    FILE is a workbook, .csv, .tsv, .jsonl or .parquet, fastText's lines, or a folder a class.
    """
    from graphtext.core import progress
    from graphtext.core.plugins import load_plugins
    from graphtext.data.tables.examples import Columns, open_examples, read_texts
    from graphtext.model.learning import FitOptions, Learner
    from graphtext.model.storage import check_replaceable, trained_on
    from graphtext.studies.report import page, scores

    load_plugins(plugins)
    check_replaceable(out)
    data = trained_on(out)
    earlier = Columns(data.text_columns, data.label_column) if data else None
    with open_examples(file, reading, columns, rules, earlier=earlier) as (_, examples):
        more = read_texts(unlabelled, examples.columns.texts) if unlabelled else []
    learner = Learner(FitOptions(recipe, settings, language, device), examples.texts, more)
    predictor = learner.fit(examples.labels, examples.rows)
    card = predictor.card
    card.data.source, card.missing_labels = file.name, list(rules.missing)
    card.data.text_columns = list(examples.columns.texts)
    card.data.label_column = examples.columns.label
    predictor.save(out, page.render(file.name, list(page.of_model(card))))
    click.secho(scores.expectation(card), bold=True)
    if card.expected_scores:
        click.echo()
        title = f"Expected on {scores.expected_texts(card)}, in percent"
        scores.by_class(card.expected_scores, title, is_measured=False).show()
    progress.note(
        f"Learned from {sum(card.data.labelled.values()):,} labelled and {card.data.unlabelled:,} "
        f"unlabelled texts. The model is in {out}, with a report.html"
    )
