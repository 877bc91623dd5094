"""The classes' shares of a table, or of each group of its rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from graphtext import progress, trust
from graphtext.classifier import Classifier
from graphtext.errors import GraphtextError
from graphtext.labelling.chunks import read, table_chunks
from graphtext.labelling.examples import class_finder, label_of
from graphtext.tables import Row, Table, columns_named, computed, named_column, text_of
from graphtext.tables.cells import as_text, folded

MAX_GROUPS = 200


def tally(
    classifier: Classifier, table: Table, columns: Sequence[int], by: str | None, use_labels: bool
) -> dict[str, trust.Tally]:
    """By group. A row with a class in the column that the model was trained on counts as that."""
    groups = _Groups(table, columns, by)
    tallies = {name: trust.Tally(classifier.pipeline_) for name in groups.names.values()}
    find, strange = class_finder(list(map(str, classifier.classes_))), Counter[str]()
    name = classifier.card_.data.label_column
    labels_at = columns_named(table, {folded(name)}) if use_labels and name else []
    for rows, texts in table_chunks(table, columns):
        unknown = list[str]()
        known, members = (defaultdict[str, list[int]](list) for _ in range(2))
        for row, text in zip(rows, texts, strict=True):
            label = label_of(table, row, labels_at[0]) if labels_at else ""
            if text and (number := find(label)) is not None:
                known[groups.of(row)].append(number)
            elif text:
                members[groups.of(row)].append(len(unknown))
                unknown.append(text)
                strange.update(filter(None, [label]))
        for group, numbers in known.items():
            tallies[group].add_labelled(numbers)
        logits = read(classifier, unknown).logits
        for group, own in members.items():
            tallies[group].add(logits[own])
    if strange:
        listed = ", ".join(f"{label!r} ({rows:,})" for label, rows in strange.most_common(10))
        progress.note(
            f"The model has no class for {listed}, so those rows are predicted. "
            "To count a new class, train on this file."
        )
    return tallies


class _Groups:
    """Values that differ only in case or spaces are one group. With no column, so are all rows."""

    def __init__(self, table: Table, texts: Sequence[int], by: str | None) -> None:
        self._table, self._column = table, None if by is None else named_column(table, by, "--by")
        self.names = {"": ""} if by is None else {}
        for row in table.rows() if by else ():
            if text_of(table, row, texts):
                self.names.setdefault(folded(value := self._value(row)), value)
            if len(self.names) > MAX_GROUPS:
                raise GraphtextError(
                    f"{by!r} has over {MAX_GROUPS} different values. Give --by a column with fewer."
                )
        if not self.names:
            raise GraphtextError("There is no text to count.")

    def of(self, row: Row) -> str:
        return self.names[folded(self._value(row))]

    def _value(self, row: Row) -> str:
        cell = None if self._column is None else computed(self._table, row, self._column)
        return as_text(cell).strip()
