"""A classifier's answers for a table, a chunk of rows at a time."""

from collections.abc import Iterator, Sequence
from itertools import count

from graphtext import progress
from graphtext.classifier import Classifier
from graphtext.errors import GraphtextError
from graphtext.labelling.examples import Examples
from graphtext.tables import Answers, Row, Table, text_of
from graphtext.tables.cells import folded
from graphtext.training.metrics import Evaluation, evaluate

_ROWS, _CHARACTERS = 4096, 2_000_000  # at once


def added_columns(table: Table, top_k: int) -> list[str]:
    """Names for each rank's label and confidence, none of which the table has already."""
    taken = set(map(folded, table.columns))
    for attempt in count(1):
        mark = f"_v{attempt}" if attempt > 1 else ""
        ranks = ["", *(f"_{rank}" for rank in range(2, top_k + 1))]
        names = [f"{name}{mark}{rank}" for rank in ranks for name in ("predicted", "confidence")]
        if taken.isdisjoint(names):
            break
    if mark:
        progress.note(
            f"{table.name} has such columns already, so the new ones are {', '.join(names)}"
        )
    return names


def answers(classifier: Classifier, table: Table, columns: Sequence[int], top_k: int) -> Answers:
    """Each row with its likeliest labels and their chances, or empty cells if it has no text."""
    classes = [str(label) for label in classifier.classes_]
    with progress.task("Labelling", sum(1 for _ in table.rows())) as advance:
        for rows, texts in _chunks(table, columns):
            with progress.hushed():
                probabilities = classifier.predict_proba(texts)
            ranks = (-probabilities).argsort(axis=1, kind="stable")[:, :top_k]
            for row, text, chances, best in zip(rows, texts, probabilities, ranks, strict=True):
                cells = [cell for c in best for cell in (classes[c], round(float(chances[c]), 4))]
                yield row, cells if text.strip() else [None] * len(cells)
            advance(len(rows))


def score_examples(classifier: Classifier, examples: Examples) -> Evaluation:
    """A label that the model does not know counts as a mistake."""
    pairs = [(t, label) for t, label in zip(examples.texts, examples.labels, strict=True) if label]
    if not pairs:
        raise GraphtextError("No row has both a text and a label, so there is nothing to score.")
    texts, labels = zip(*pairs, strict=True)
    classes = [str(label) for label in classifier.classes_]
    known = set(map(folded, classes))
    if known.isdisjoint(map(folded, labels)):
        raise GraphtextError(
            f"No label in the file, such as {labels[0]!r}, is one of the model's classes, such as "
            f"{classes[0]!r}. Name the right column with --label."
        )
    if unknown := sorted({label for label in labels if folded(label) not in known}):
        progress.note(
            f"The model has no class for {', '.join(map(repr, unknown[:10]))}, "
            "so those rows count as wrong"
        )
    classes += unknown
    place = {folded(name): n for n, name in enumerate(classes)} | {
        name: n for n, name in enumerate(classes)
    }
    predicted: list[int] = []
    for start in progress.track(range(0, len(texts), _ROWS), "Labelling"):
        with progress.hushed():
            predicted += (
                classifier.predict_proba(texts[start : start + _ROWS]).argmax(axis=1).tolist()
            )
    return evaluate(
        [place.get(label, place[folded(label)]) for label in labels], predicted, classes
    )


def _chunks(table: Table, columns: Sequence[int]) -> Iterator[tuple[list[Row], list[str]]]:
    rows, texts, size = [], [], 0
    for row in table.rows():
        rows.append(row)
        texts.append(text_of(table, row, columns))
        size += len(texts[-1])
        if len(rows) == _ROWS or size >= _CHARACTERS:
            yield rows, texts
            rows, texts, size = [], [], 0
    if rows:
        yield rows, texts
