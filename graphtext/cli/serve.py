import socket
from pathlib import Path

import click

from graphtext.cli import options
from graphtext.errors import GraphtextError


@click.command()
@click.argument("model", type=Path)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@options.device
@options.plugins
def serve(model: Path, host: str, port: int, device: str | None, plugins: tuple[str, ...]) -> None:
    """Serve MODEL: a page to try texts on, and a JSON API that /docs describes."""
    try:
        import uvicorn

        from graphtext.server.app import create_app, is_loopback
    except ImportError as error:
        raise GraphtextError(
            f"serve needs {error.name}. In graphtext's clone: pip install '.[serve]'"
        ) from error
    from graphtext import progress
    from graphtext.classifier import Classifier
    from graphtext.plugins import load_parts

    load_parts(plugins)
    classifier = Classifier.load(model, device)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise GraphtextError(f"{error.strerror}. Choose another --port or --host.") from error
    app, name = create_app(classifier, host), f"[{host}]" if ":" in host else host
    if not is_loopback(host):
        progress.note("Warning: the server has no password, and other machines can reach it")
    progress.note(f"Serving {model} at http://{name}:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
