"""Make a table of a grid of cells: find its header, below any title rows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile, zip_longest

from graphtext.errors import GraphtextError
from graphtext.tables.cells import (
    LABEL_NAMES,
    TEXT_NAMES,
    Profile,
    as_text,
    folded,
    is_numeric,
    words_in,
)
from graphtext.tables.table import SAMPLE, Options, Row, Table, filled, is_blank

_TITLE_ROWS = 20  # at most, not counting blank ones


def from_grid(name: str, grid: Callable[[], Iterator[Row]], options: Options) -> Table:
    sample = list(islice((row for row in grid() if filled(row.cells)), SAMPLE))
    if not sample:
        raise GraphtextError(f"{name} is empty.")
    if options.header is None:
        header = _find(sample, options.names)
    else:
        header = next((row for row in sample if row.number == options.header), None)
        if options.header and not header:
            raise GraphtextError(f"Row {options.header} of {name} is empty, so it is no header.")
    start = header.number if header else 0
    width = max(len(row.cells) for row in grid())
    given = [as_text(cell) for cell in header.cells] if header else []
    columns = given + ["" if header else f"column {n + 1}" for n in range(len(given), width)]

    def rows() -> Iterator[Row]:
        for number, cells in grid():
            if number > start:
                yield Row(number, [*cells, *[None] * (width - len(cells))])

    titles = list(takewhile(lambda row: row.number < start, grid()))
    remarks = [] if start == 1 else [f"the header is row {start}" if header else "no header"]
    return Table(name, columns, rows, titles, start, bool(header), remarks=remarks)


def names_in(cells: Sequence[object], asked: Sequence[str]) -> int:
    """How many of the cells are likely names for the text or the label column."""
    known = TEXT_NAMES | LABEL_NAMES | {folded(name) for name in asked if not name.isdigit()}
    return len(known.intersection(map(folded, cells)))


def _find(sample: list[Row], asked: Sequence[str]) -> Row | None:
    top, body = sample[: _TITLE_ROWS + 1], sample[min(_TITLE_ROWS, len(sample) // 2) :]
    # Titles are narrower than the data. A header may lack one name, as over an index column.
    fullest = max(filled(row.cells) for row in body)
    wide = [row for row in top if filled(row.cells) >= max(fullest - 1, min(2, fullest))]
    named = [row for row in wide if names_in(row.cells, asked) and _heads(row, sample, hinted=True)]
    if named:
        return max(named, key=lambda row: (names_in(row.cells, asked), filled(row.cells)))
    for row in wide:
        if _heads(row, sample, hinted=False):
            return row
        if filled(row.cells) >= fullest and _is_data(row, sample):
            return None
    return None


def _columns_below(row: Row, sample: list[Row]) -> list[tuple[str, Profile]]:
    below = zip_longest(*(other.cells for other in sample if other.number > row.number))
    pairs = zip(row.cells, below, strict=False)
    return [(folded(cell), Profile.of(column)) for cell, column in pairs if not is_blank(cell)]


def _is_data(row: Row, sample: list[Row]) -> bool:
    """One of its cells comes again in a column of classes."""
    columns = _columns_below(row, sample)
    return any(column.categorical and cell in column.values for cell, column in columns)


def _heads(row: Row, sample: list[Row], hinted: bool) -> bool:
    if _is_data(row, sample):
        return False
    columns = _columns_below(row, sample)
    if hinted or any(column.numeric and not is_numeric(cell) for cell, column in columns):
        return True
    if any(is_numeric(cell) and not column.categorical for cell, column in columns):
        return False
    # A name is much shorter than the texts under it, unless it is a survey's question.
    cell, texts = max(columns, key=lambda pair: pair[1].words, default=("", Profile([])))
    short = words_in(cell) <= min(3, texts.words / 2)
    return short or (cell.endswith("?") and any(column.categorical for _, column in columns))
