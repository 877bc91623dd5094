"""Copy a file with a classifier's answers for each row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from graphtext import progress, tables, trust
from graphtext.classifier import Classifier
from graphtext.labelling.backups import keeping_edits
from graphtext.labelling.chunks import read, table_chunks
from graphtext.labelling.examples import open_texts
from graphtext.pipeline.reading import Reading
from graphtext.tables import Added, Answers, Options, Table
from graphtext.tables.cells import folded

READINGS = 50
"""Of each text, roughly, when it is explained."""
FAINT = 0.2
"""A word that weighs less than this share of a text's strongest is no key word."""


@dataclass(frozen=True)
class Request:
    """What is wanted of each file."""

    text: Sequence[str] = ()
    reading: Options = Options()  # noqa: RUF009
    top_k: int = 1
    accuracy: float | None = None
    explain: bool = False


def label_file(classifier: Classifier, file: Path, out: Path | None, request: Request) -> None:
    seen = classifier.card_.data.text_columns
    request = replace(request, top_k=min(request.top_k, len(classifier.classes_)))
    threshold = request.accuracy and trust.threshold_for(classifier.pipeline_, request.accuracy)
    with open_texts(file, request.reading, request.text, seen) as (table, columns):
        names: dict[str, type] = {}
        for rank in "", *(f"_{rank}" for rank in range(2, request.top_k + 1)):
            names |= {f"predicted{rank}": str, f"confidence{rank}": float}
        names |= {"needs_review": str} if threshold else {}
        names |= {"key_words": str, "similar_rows": str} if request.explain else {}
        answers = _answers(classifier, table, columns, request, threshold)
        with keeping_edits(out):
            tables.write_table(out, table, new_columns(table, names), answers)


def new_columns(table: Table, names: Added) -> Added:
    """If the table has such a column already, each name gets a version, before any rank."""
    taken = set(map(folded, table.columns))
    for attempt in count(1):
        mark = f"_v{attempt}" if attempt > 1 else ""
        new = {re.sub(r"(?=_\d+$|$)", mark, name, count=1): kind for name, kind in names.items()}
        if taken.isdisjoint(new):
            break
    if mark:
        progress.note(
            f"{table.name} has such columns already, so the new ones are {', '.join(new)}"
        )
    return new


def _answers(
    classifier: Classifier,
    table: Table,
    columns: Sequence[int],
    request: Request,
    threshold: float | None,
) -> Answers:
    """A row without text gets empty cells."""
    marks, strangers = Counter[str | None](), list[str]()
    for rows, texts in table_chunks(table, columns, READINGS if request.explain else 1):
        reading = read(classifier, texts)
        reasons = trust.reasons_to_review(reading, threshold or 0)
        parts = [_likeliest(classifier, reading, request.top_k)]
        if threshold:
            parts.append([[reason] for reason in reasons])
        if request.explain:
            parts.append(_explanations(classifier, texts))
        for row, text, reason, *own in zip(rows, texts, reasons, *parts, strict=True):
            yield row, [cell if text else None for part in own for cell in part]
            if text:
                marks[reason] += 1
                if reason == trust.UNFAMILIAR and len(strangers) < 10:
                    strangers.append(str(row.number))
    if strangers:
        progress.note(
            f"{marks[trust.UNFAMILIAR]:,} of {marks.total():,} rows are unlike any in training, "
            f"so their confidence is low. See row {', '.join(strangers)}"
        )
    if threshold:
        progress.note(
            f"Marked {marks.total() - marks[None]:,} of {marks.total():,} rows for review"
        )


def _likeliest(classifier: Classifier, reading: Reading, top_k: int) -> list[list[Any]]:
    classes = [str(label) for label in classifier.classes_]
    ranked = reading.probabilities.sort(dim=1, descending=True, stable=True)
    chances, best = (each[:, :top_k].tolist() for each in ranked)
    return [
        [cell for chance, c in zip(*row, strict=True) for cell in (classes[c], round(chance, 4))]
        for row in zip(chances, best, strict=True)
    ]


def _explanations(classifier: Classifier, texts: Sequence[str]) -> list[list[Any]]:
    with progress.hushed():
        return list(map(_explanation, classifier.explain(texts)))


def _explanation(found: trust.Explanation) -> list[Any]:
    words = (each.word for each in found.words if each.weight >= FAINT * found.words[0].weight)
    return [", ".join(words), "; ".join(f"{each.row} ({each.label})" for each in found.examples)]
