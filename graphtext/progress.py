"""Progress on standard error: bars on a terminal, a line for each long step elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from graphtext.escaping import printable

T = TypeVar("T")

_hushed = ContextVar("hushed", default=False)
_console = Console(stderr=True, markup=False, highlight=False, emoji=False)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    console=_console,
    transient=True,
    redirect_stdout=False,
    disable=not _console.is_terminal,
)


def note(message: str) -> None:
    """Print a line above the bars."""
    _console.print(printable(message), soft_wrap=True)


@contextmanager
def hushed() -> Iterator[None]:
    """Within a step that repeats, tasks get no line of their own."""
    token = _hushed.set(True)
    try:
        yield
    finally:
        _hushed.reset(token)


@contextmanager
def silenced() -> Iterator[None]:
    """Tasks get neither a line nor a bar. Notes are still printed."""
    before, _bars.disable = _bars.disable, True
    try:
        with hushed():
            yield
    finally:
        _bars.disable = before


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar, which pulses if there is no total, and yield the function that advances it."""
    if _bars.disable:
        if not _hushed.get():
            note(description)
        yield lambda amount: None
        return
    _bars.start()
    bar = _bars.add_task(printable(description), total=total)
    try:
        yield lambda amount: _bars.advance(bar, amount)
    finally:
        _bars.remove_task(bar)
        if not _bars.tasks:
            _bars.stop()


def track(items: Iterable[T], description: str) -> Iterator[T]:
    """Iterate under a bar."""
    with task(description, len(items) if isinstance(items, Sized) else None) as advance:
        for item in items:
            yield item
            advance(1)
