from pathlib import Path

import click

from graphtext.app.cli import options
from graphtext.core.errors import GraphtextError

_PICTURES, _DGL = (".svg", ".png", ".pdf"), (".dgl", ".bin")


@click.command()
@click.argument("model", type=Path)
@click.argument("text")
@click.option(
    "--out",
    type=Path,
    default="graph.svg",
    show_default=True,
    help=".svg, .png or .pdf; or, for other tools, .graphml or .dgl.",
)
@options.device
@options.plugins
def draw(model: Path, text: str, out: Path, device: str | None, plugins: tuple[str, ...]) -> None:
    """Draw the graph of TEXT, with its types of edge and the weights that MODEL gives them."""
    if (suffix := out.suffix.lower()) not in (*_PICTURES, ".graphml", *_DGL):
        raise GraphtextError(
            f"--out must end in .svg, .png, .pdf, .graphml or .dgl, not {out.name}."
        )

    from graphtext.core import progress
    from graphtext.core.plugins import load_plugins
    from graphtext.core.resources.drafts import atomic
    from graphtext.data.texts import normalise
    from graphtext.model.inspection import text_graph
    from graphtext.model.predictor import Predictor
    from graphtext.studies.report import arcs, figures, graph_files

    load_plugins(plugins)
    predictor, texts = Predictor.load(model, device), [normalise(text)]
    graph = text_graph(predictor, texts)
    with atomic(out) as draft:
        if suffix in _PICTURES:
            figure = arcs.draw(graph, f"Predicted: {predictor.predict(texts).labels[0]}")
            draft.write_bytes(figures.render(figure, suffix[1:]))
        elif suffix in _DGL:
            graph_files.write_dgl(graph, draft)
        else:
            graph_files.write_graphml(graph, draft)
    progress.note(f"The graph is in {out}")
