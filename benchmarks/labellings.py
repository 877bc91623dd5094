"""Ways in which people label a few rows of a file, tidy and untidy. Each makes a `Sheet`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from graphtext import Example

ROWS = 3000
DEFINITIONS = (
    "{}",
    "Texts about {}",
    "Use this code for anything that concerns {}",
    "The main subject is {}",
    "Covers {} and related matters",
)


@dataclass(frozen=True)
class Sheet:
    texts: list[str]
    truth: list[str]
    labels: list[str | None]
    """As typed."""

    @property
    def unlabelled(self) -> list[int]:
        return [row for row, label in enumerate(self.labels) if label is None]

    def with_rows(self, rows: Sequence[tuple[str, str]]) -> "Sheet":
        """Add labelled rows."""
        texts, labels = ([row[column] for row in rows] for column in (0, 1))
        return Sheet([*self.texts, *texts], [*self.truth, *labels], [*self.labels, *labels])


def per_class(count: int, examples: Sequence[Example], rng: Random) -> Sheet:
    """Label `count` random texts of each class, beside ROWS unlabelled ones."""
    labelled, rest, seen = [], [], Counter[str]()
    for example in rng.sample(examples, len(examples)):
        seen[example.label] += 1
        (labelled if seen[example.label] <= count else rest).append(example)
    unlabelled = rng.sample(rest, min(ROWS, len(rest)))
    sheet = Sheet(
        [e.text for e in unlabelled], [e.label for e in unlabelled], [None] * len(unlabelled)
    )
    return sheet.with_rows([(example.text, example.label) for example in labelled])


def copies(examples: Sequence[Example], rng: Random) -> Sheet:
    """Enter each label twice. Half of the second entries have a word more."""
    sheet = per_class(20, examples, rng)
    pairs = zip(sheet.texts, sheet.labels, strict=True)
    return sheet.with_rows(
        [(text + rng.choice(["", " (Copy)"]), label) for text, label in pairs if label]
    )


def wrong(examples: Sequence[Example], rng: Random) -> Sheet:
    """Give a fifth of the labelled rows another class at random."""
    sheet = per_class(20, examples, rng)
    labels, classes = list(sheet.labels), set(sheet.truth)
    rows = [row for row, label in enumerate(labels) if label]
    for row in rng.sample(rows, len(rows) // 5):
        labels[row] = rng.choice(sorted(classes - {sheet.truth[row]}))
    return replace(sheet, labels=labels)


def missing(examples: Sequence[Example], rng: Random) -> Sheet:
    """Leave 40% of the classes without a label."""
    sheet = per_class(20, examples, rng)
    classes = sorted(set(sheet.truth))
    left_out = rng.sample(classes, round(0.4 * len(classes)))
    return replace(sheet, labels=[None if x in left_out else x for x in sheet.labels])


def rare(examples: Sequence[Example], rng: Random) -> Sheet:
    """Set one class, at 5% of the rows, against `other`."""
    members = defaultdict(list)
    for example in examples:
        members[example.label].append(example)
    size = ROWS // 20 + 20
    wanted = rng.choice(sorted(label for label in members if len(members[label]) >= size))
    others = [Example(e.text, "other") for e in examples if e.label != wanted]
    chosen = [*rng.sample(members[wanted], size), *rng.sample(others, ROWS + 40 - size)]
    return per_class(20, chosen, rng)


def definitions(examples: Sequence[Example], rng: Random) -> Sheet:
    """Enter sentences that define each class as its labelled rows."""
    sheet = per_class(0, examples, rng)
    classes = sorted(set(sheet.truth))
    return sheet.with_rows(
        [(form.format(label.replace("_", " ")), label) for label in classes for form in DEFINITIONS]
    )


LABELLINGS: dict[str, Callable[[Sequence[Example], Random], Sheet]] = {
    "tidy": partial(per_class, 20),
    "ten": partial(per_class, 10),
    "three": partial(per_class, 3),
    "copies": copies,
    "wrong": wrong,
    "rare": rare,
    "missing": missing,
    "definitions": definitions,
    "reviewed": partial(per_class, 8),
}
"""The last is the start of two rounds of `review`."""
