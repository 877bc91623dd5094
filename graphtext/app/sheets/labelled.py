"""Open a sheet's labels as a model's training read them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from graphtext.data.labels import ClassFinder
from graphtext.data.tables import Options, Row, Table, columns_named
from graphtext.data.tables.cells import folded
from graphtext.data.tables.examples import Columns, Examples, open_examples
from graphtext.data.tables.labels import LabelRules, label_in
from graphtext.model.predictor import Predictor


def rules_of(predictor: Predictor, rules: LabelRules) -> LabelRules:
    """Add the model's classes to the user's rules, and the values that meant no label to it."""
    missing = [*rules.missing, *predictor.card.missing_labels]
    return replace(rules, missing=missing, classes=predictor.target.classes)


def label_reader(predictor: Predictor, table: Table) -> Callable[[Row], str]:
    """Make a reader of the column that the model took its labels from. It gives "" for none."""
    name, rules = predictor.card.data.label_column, rules_of(predictor, LabelRules())
    columns = columns_named(table, {folded(name)}) if name else []
    return lambda row: label_in(table, row, columns[0], rules) if columns else ""


@contextmanager
def open_labelled(
    predictor: Predictor, file: Path, options: Options, asked: Columns, rules: LabelRules
) -> Iterator[tuple[Table, Examples]]:
    """Open a table. Labels that are the model's classes are spelt as it spells them."""
    data, classes = predictor.card.data, predictor.target.classes
    seen = Columns(data.text_columns, data.label_column)
    with open_examples(file, options, asked, rules_of(predictor, rules), seen) as (table, examples):
        find = ClassFinder(classes)
        codes = {label: find(label) for label in examples.labels if label is not None}
        spelt = {label: str(classes[code]) for label, code in codes.items() if code is not None}
        labels = [label and spelt.get(label, label) for label in examples.labels]
        yield table, replace(examples, labels=labels)
