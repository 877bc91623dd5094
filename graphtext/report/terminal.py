"""Tables for standard output."""

import inspect
from collections import Counter
from collections.abc import Mapping
from statistics import fmean

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table

from graphtext.errors import printable
from graphtext.experiment import Variant
from graphtext.recipe.spec import REQUIRED, options_of
from graphtext.registry import Part, Registry, registry
from graphtext.training.metrics import Evaluation


def show(table: Table) -> None:
    """Names and labels are users' text, so nothing in a cell is read as markup."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:  # A pipe has no width to wrap at.
        console.width = Measurement.get(
            console, console.options.update(width=10_000), table
        ).maximum
    console.print(table)


def scores_table(variants: Mapping[str, Variant]) -> Table:
    """Mean ± standard deviation over seeds, in percent."""
    datasets = ", ".join(dict.fromkeys(variant.dataset for variant in variants.values()))
    majorities = {
        f"{fmean(run.majority_accuracy for run in variant.runs):.1%}": None
        for variant in variants.values()
    }
    table = _table("variant", title=printable(f"{datasets}: test scores in percent"))
    table.caption = f"Always answering the commonest class: {', '.join(majorities)} accuracy"
    for header in ("seeds", "accuracy", "precision", "recall", "F1"):
        table.add_column(header, justify="right", no_wrap=True)
    for name, variant in variants.items():
        assert variant.mean
        assert variant.std
        pairs = zip(dict(variant.mean).values(), dict(variant.std).values(), strict=True)
        several = len(variant.runs) > 1
        cells = [f"{100 * m:.2f}" + (f" ± {100 * s:.2f}" if several else "") for m, s in pairs]
        table.add_row(f"{name}\n{variant.protocol}", str(len(variant.runs)), *cells)
    return table


def learned_table(variants: Mapping[str, Variant]) -> Table:
    """What the layers report of themselves, as the mean over seeds."""
    table = _table("variant", "learned")
    table.add_column("mean", justify="right")
    for name, variant in variants.items():
        for key, value in variant.learned.items():
            table.add_row(name, printable(key), f"{value:.3f}")
    return table


def show_evaluation(evaluation: Evaluation, title: str) -> None:
    """Scores by class, the confusion matrix, and the score to beat."""
    table = _table("", "class", title=printable(title))
    for header in ("texts", "precision", "recall", "F1"):
        table.add_column(header, justify="right", no_wrap=True)
    for number, each in enumerate(evaluation.classes, start=1):
        scores = (
            f"{100 * x:.1f}" if each.texts else "" for x in (each.precision, each.recall, each.f1)
        )
        table.add_row(str(number), printable(each.label), str(each.texts), *scores)
    table.add_section()
    total, (accuracy, *macro) = (
        sum(each.texts for each in evaluation.classes),
        dict(evaluation.scores).values(),
    )
    table.add_row("", "mean of classes", str(total), *(f"{100 * x:.1f}" for x in macro))
    show(table)
    print()
    show(_confusion_table(evaluation))
    print(
        f"\nAccuracy: {accuracy:.1%}. "
        f"Always answering the commonest class: {evaluation.majority_accuracy:.1%}."
    )


def _confusion_table(evaluation: Evaluation) -> Table:
    """The matrix or, where it would not fit a terminal, each class's commonest mistakes."""
    numbers = [str(number) for number in range(1, len(evaluation.classes) + 1)]
    if len(numbers) <= 10:
        table = _table("true \\ predicted")
        for number in numbers:
            table.add_column(number, justify="right", no_wrap=True)
        for number, each, row in zip(
            numbers, evaluation.classes, evaluation.confusion, strict=True
        ):
            table.add_row(printable(f"{number} {each.label}"), *map(str, row))
        return table
    table = _table("true", "right", "most often taken for")
    for true, (each, row) in enumerate(zip(evaluation.classes, evaluation.confusion, strict=True)):
        wrong = Counter(
            {
                other.label: n
                for c, (other, n) in enumerate(zip(evaluation.classes, row, strict=True))
                if n and c != true
            }
        )
        taken = ", ".join(f"{label} ({count})" for label, count in wrong.most_common(3))
        table.add_row(printable(each.label), str(row[true]), printable(taken))
    return table


def kinds_table(registries: Mapping[str, Registry], recipes: list[str]) -> Table:
    table = _table("kind", "what it is", "names")
    for kind, each in registries.items():
        table.add_row(kind, each.description, printable(", ".join(sorted(each.parts))))
    table.add_row("recipe", "a bundled method or experiment", ", ".join(recipes))
    return table


def parts_table(parts: Registry) -> Table:
    table = _table(parts.kind, "what it is", "options")
    for name, part in sorted(parts.parts.items()):
        options = (f"{key}: {_default(option.default)}" for key, option in options_of(part).items())
        summary = inspect.cleandoc(part.__doc__ or "").partition("\n")[0]
        table.add_row(*map(printable, (name, summary, "\n".join(options))))
    return table


def _default(value: object) -> str:
    if isinstance(value, Part):
        return registry(value.kind).name_of(type(value))
    return "(required)" if value is REQUIRED else "null" if value is None else str(value)


def _table(*headers: str, title: str | None = None) -> Table:
    table = Table(title=title, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    return table
