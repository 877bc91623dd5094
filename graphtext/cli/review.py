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
@click.option("--out", type=Path, metavar="FILE", help="As for predict.")
@click.option(
    "--count", type=click.IntRange(0, 1000), default=100, show_default=True, help="Rows to label."
)
@click.option(
    "--suspects",
    type=click.IntRange(min=0),
    help="The most labels to check. [default: a tenth of them, from 5 to 50]",
)
@options.reading
@options.device
@options.plugins
def review(
    model: Path,
    file: Path,
    text: tuple[str, ...],
    label: str | None,
    out: Path | None,
    count: int,
    suspects: int | None,
    reading: "Options",
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Copy FILE, marking the rows most worth labelling next, and labels that are probably wrong.

    Edit the labels in the copy, and train on it.
    """
    from graphtext import labelling, progress, tables
    from graphtext.classifier import Classifier
    from graphtext.errors import GraphtextError
    from graphtext.plugins import load_parts

    load_parts(plugins)
    if out:
        tables.check_output([out], [file, model])
        if out.exists():
            raise GraphtextError(
                f"{out} exists, and may hold labels of yours. Choose another --out."
            )
    classifier = Classifier.load(model, device)
    with labelling.open_examples(file, reading, text, label, classifier.card_.data) as opened:
        labelling.write_review(classifier, *opened, out, count, suspects)
    if out:
        progress.note(f"Fill in and mend the labels in {out}, then train on it")
