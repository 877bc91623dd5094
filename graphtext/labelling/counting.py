"""The classes' shares of a table."""

from collections.abc import Sequence

from graphtext import progress, trust
from graphtext.classifier import Classifier
from graphtext.labelling.chunks import read, table_chunks
from graphtext.labelling.examples import label_of, places
from graphtext.tables import Table
from graphtext.tables.cells import folded


def tally(
    classifier: Classifier, table: Table, columns: Sequence[int], use_labels: bool
) -> trust.Tally:
    """A row that has one of the model's classes in the column it was trained on counts as that."""
    total, place = trust.Tally(classifier.pipeline_), places(list(map(str, classifier.classes_)))
    name, names = folded(classifier.card_.data.label_column), list(map(folded, table.columns))
    column = names.index(name) if use_labels and name and name in names else None
    strange = 0
    for rows, texts in table_chunks(table, columns):
        known, unknown = [], []
        for row, text in zip(rows, texts, strict=True):
            label = "" if column is None else label_of(table, row, column)
            if text and folded(label) in place:
                known.append(place.get(label, place[folded(label)]))
            elif text:
                unknown.append(text)
                strange += bool(label)
        total.add_labelled(known)
        total.add(read(classifier, unknown).logits)
    if strange:
        progress.note(
            f"{strange:,} rows have a label that the model has no class for, so they are "
            "predicted. To count that class, train on this file."
        )
    return total
