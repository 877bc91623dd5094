"""Copy a file with columns that say which rows to label next, and which labels to check."""

from pathlib import Path
from typing import Any

from graphtext.app.sheets.prediction import new_columns
from graphtext.core import progress
from graphtext.data import tables
from graphtext.data.tables import Table
from graphtext.data.tables.cells import folded
from graphtext.data.tables.examples import Examples
from graphtext.model.predictor import Predictor
from graphtext.model.trust.review import review

ACTION = "review_action"
COLUMNS = {ACTION: str, "review_rank": int, "suggested_label": str}
CONFIRMED = "ok"
"""What a user types under ACTION, so that a label is not questioned again."""
SHOWN = 10


def write_review(
    predictor: Predictor,
    table: Table,
    examples: Examples,
    out: Path | None,
    count: int,
    suspects: int | None,
) -> None:
    """Write the copy. The columns of an earlier review are filled in afresh."""
    confirmed = _confirmed(table)
    places = [place for place, row in enumerate(examples.rows) if row in confirmed]
    found = review(predictor, examples.texts, examples.labels, count, suspects, set(places))
    cells: dict[int, list[Any]] = {row: [CONFIRMED, None, None] for row in confirmed}
    for action, rows in ("label", found.to_label), ("check", found.to_check):
        for rank, each in enumerate(rows, start=1):
            cells[examples.rows[each.row]] = [action, rank, str(each.label)]
    names = COLUMNS if COLUMNS.keys() <= set(table.columns) else new_columns(table, COLUMNS)
    answers = ((row, cells.get(row.number, [None] * len(names))) for row in table.rows())
    tables.write_table(out, table, names, answers)
    progress.note(f"{len(found.to_label):,} rows to label, and {len(found.to_check):,} to check")
    for each in found.to_check[:SHOWN]:
        row, label, text = (x[each.row] for x in (examples.rows, examples.labels, examples.texts))
        progress.note(f"  Row {row} is {label!r}, and may be {each.label!r}: {str(text)[:60]!r}")
    if more := len(found.to_check[SHOWN:]):
        progress.note(f"  and {more:,} more")
    if found.to_check:
        progress.note(f"Where a label is right, type {CONFIRMED} under {ACTION}")


def _confirmed(table: Table) -> set[int]:
    if ACTION not in table.columns:
        return set()
    column = table.columns.index(ACTION)
    return {row.number for row in table.rows() if folded(row.cells[column]) == CONFIRMED}
