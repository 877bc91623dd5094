from pathlib import Path

import click

from graphtext.cli import options


@click.command()
@click.argument("file", type=Path)
@click.option("--out", type=Path, required=True, metavar="MODEL", help="The folder to save in.")
@options.text
@options.label
@click.option("--unlabelled", type=Path, metavar="FILE", help="More texts to learn from.")
@click.option("--recipe", default="default", metavar="RECIPE", show_default=True)
@click.option("--language", metavar="CODE", help="Such as en, de or zh. [default: detected]")
@options.settings
@options.sheet
@options.header
@options.encoding
@options.device
@options.plugins
def train(
    file: Path,
    out: Path,
    text: tuple[str, ...],
    label: str | None,
    unlabelled: Path | None,
    recipe: str,
    language: str | None,
    settings: tuple[str, ...],
    sheet: str | None,
    header: int | None,
    encoding: str | None,
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Learn from the labelled rows of FILE, and from the texts of its other rows.

    FILE is .xlsx, .csv, .tsv, .jsonl or .parquet, fastText's lines, or a folder for each class.
    """
    from graphtext import labelling, progress, tables
    from graphtext.classifier import Classifier
    from graphtext.pipeline.storage import check_replaceable
    from graphtext.plugins import load_parts
    from graphtext.report import terminal

    load_parts(plugins)
    check_replaceable(out)
    names, pool = [*text, *filter(None, [label])], []
    with tables.open_table(file, tables.Options(encoding, sheet, header, names)) as table:
        examples = labelling.read_examples(table, text, label)
    if unlabelled:
        with tables.open_table(
            unlabelled, tables.Options(encoding, names=examples.text_columns)
        ) as table:
            pool = labelling.read_texts(table, examples.text_columns)
    classifier = Classifier(recipe, language=language, settings=settings, device=device)
    card = classifier.fit(examples.texts, examples.labels, pool).card_
    card.data.source, card.data.text_columns = file.name, examples.text_columns
    classifier.save(out)
    terminal.show_evaluation(card.estimate, f"Estimated by {card.estimated_by}, in percent")
    if rare := [repr(name) for name, count in card.data.labelled.items() if count < 3]:
        progress.note(
            f"Fewer than three rows are labelled {', '.join(rare)}. More would help most."
        )
    progress.note(
        f"Learned from {sum(card.data.labelled.values()):,} labelled and {card.data.unlabelled:,} "
        f"unlabelled texts. The model is in {out}"
    )
