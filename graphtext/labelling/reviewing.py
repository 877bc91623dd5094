"""Copy a file with columns that say which rows to label next, and which labels to check."""

from pathlib import Path

from graphtext import progress, tables
from graphtext.classifier import Classifier
from graphtext.labelling.examples import Examples
from graphtext.labelling.prediction import new_columns
from graphtext.tables import Table


def write_review(
    classifier: Classifier,
    table: Table,
    examples: Examples,
    out: Path | None,
    count: int,
    suspects: int | None,
) -> None:
    review = classifier.review(examples.texts, examples.labels, count, suspects)
    cells = {
        examples.rows[each.row]: [action, rank, str(each.label)]
        for action, rows in {"label": review.to_label, "check": review.to_check}.items()
        for rank, each in enumerate(rows, start=1)
    }
    names = new_columns(table, {"review_action": str, "review_rank": int, "suggested_label": str})
    answers = ((row, cells.get(row.number, [None] * 3)) for row in table.rows())
    tables.write_table(out, table, names, answers)
    progress.note(f"{len(review.to_label):,} rows to label, and {len(review.to_check):,} to check")
    for each in review.to_check[:10]:
        row, label, text = (x[each.row] for x in (examples.rows, examples.labels, examples.texts))
        progress.note(f"  Row {row} is {label!r}, and may be {each.label!r}: {str(text)[:60]!r}")
