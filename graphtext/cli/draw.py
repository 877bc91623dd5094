from pathlib import Path

import click

from graphtext.cli import options
from graphtext.errors import GraphtextError


@click.command()
@click.argument("model", type=Path)
@click.argument("text")
@click.option(
    "--out", type=Path, default="graph.svg", show_default=True, help=".svg, .png or .pdf."
)
@options.device
@options.plugins
def draw(model: Path, text: str, out: Path, device: str | None, plugins: tuple[str, ...]) -> None:
    """Draw the graph of TEXT, with its types of edge and the weights that MODEL gives them."""
    if (format := out.suffix.lower()[1:]) not in ("svg", "png", "pdf"):
        raise GraphtextError(f"--out must end in .svg, .png or .pdf, not {out.name}.")

    from graphtext import progress
    from graphtext.classifier import Classifier
    from graphtext.pipeline.inspection import edge_sets
    from graphtext.plugins import load_parts
    from graphtext.report import arcs, figures
    from graphtext.resources.files import atomic

    load_parts(plugins)
    classifier, text = Classifier.load(model, device), text.encode(errors="replace").decode()
    found = list(edge_sets(classifier.pipeline_, text))
    if not (found := [each for each in found if each.edges or each.learned]):
        raise GraphtextError(
            "The model has no edges among this text's words. Try a longer text, or a model with "
            "a graph of words, such as one trained with --recipe textgsl."
        )
    if max(len(each.nodes) for each in found) > arcs.MAX_NODES:
        progress.note(f"Only the first {arcs.MAX_NODES} nodes are drawn")
    figure = arcs.draw(found, f"Predicted: {classifier.predict([text])[0]}")
    with atomic(out) as draft:
        draft.write_bytes(figures.render(figure, format))
    progress.note(f"The drawing is in {out}")
