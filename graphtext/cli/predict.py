from pathlib import Path
from typing import TYPE_CHECKING

import click

from graphtext.cli import options

if TYPE_CHECKING:
    from graphtext.tables import Options


@click.command()
@click.argument("model", type=Path)
@click.argument("files", metavar="FILE...", type=Path, nargs=-1, required=True)
@options.text
@click.option(
    "--out",
    type=Path,
    metavar="FILE",
    help=".xlsx, .csv, .tsv, .jsonl or .parquet; for several files, a folder. "
    "[default: CSV on standard output]",
)
@click.option(
    "--top-k", type=click.IntRange(min=1), default=1, metavar="K", help="Labels to give each row."
)
@click.option(
    "--accuracy",
    type=options.fraction,
    help="Mark rows for review, so that the rest reach this accuracy, such as 0.9 or 90%.",
)
@click.option("--explain", is_flag=True, help="Add the key words, and the nearest labelled rows.")
@options.reading
@options.spreading
@options.device
@options.plugins
def predict(
    model: Path,
    files: tuple[Path, ...],
    text: tuple[str, ...],
    out: Path | None,
    top_k: int,
    accuracy: float | None,
    explain: bool,
    reading: "Options",
    jobs: int | None,
    ray: str | None,
    device: str | None,
    plugins: tuple[str, ...],
) -> None:
    """Copy FILE with two more columns: each row's predicted label, and its confidence.

    FILE is as for train, or has one text a line, or is - for standard input.
    """
    if not out and (files[1:] or ray):
        raise click.UsageError("With several files, or with --ray, --out is needed.")

    from graphtext import labelling, progress, tables
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts
    from graphtext.workers import choose_pool, worker_device

    load_parts(plugins)
    request = labelling.Request(text, reading, top_k, accuracy, explain)
    classifier = Classifier.load(model, "cpu" if files[1:] or ray else device)
    if not out:
        labelling.label_file(classifier, files[0], None, request)
        return
    outs = labelling.outputs(files, out) if files[1:] or out.is_dir() else [out]
    # A file with the training file's name probably holds the user's labels.
    trained_on = outs[0].parent / (classifier.card_.data.source or model.name)
    tables.check_output(outs, [*files, model, trained_on])
    if files[1:] or ray:
        pairs, device = list(zip(files, outs, strict=True)), worker_device(device, ray)
        labelling.label_files(model, pairs, request, device, choose_pool(jobs, ray, device))
    else:
        labelling.label_file(classifier, files[0], outs[0], request)
    progress.note(f"The labels are in {out}")
