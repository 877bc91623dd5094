"""Evaluation protocols: which texts train, which choose the epoch, and which are scored."""

import heapq
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Annotated, ClassVar, Literal

from pydantic import Field, PositiveInt

from graphtext.core.errors import GraphtextError
from graphtext.core.registry import Part, register
from graphtext.core.resources.files import digest
from graphtext.data.dataset import Example

Protocol = Literal["inductive", "transductive"]
Rows = list[int]
Fraction = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Partition:
    """Row numbers. A model may read the `unlabelled` texts, but never their labels."""

    train: Rows
    validation: Rows
    unlabelled: Rows
    test: Rows


class Split(Part, ABC):
    kind = "split"
    fixed_test: ClassVar[bool] = False
    """Whether all the remaining rows must be scored, which leaves none for an unlabelled pool."""

    @abstractmethod
    def draw(self, examples: Sequence[Example], rng: Random) -> tuple[Rows, Rows]:
        """The training rows and the validation rows."""

    def partition(self, examples: Sequence[Example], protocol: Protocol, seed: int) -> Partition:
        """Transductive models read the test texts; inductive ones read half of the remainder."""
        rng = Random(seed)
        train, validation = self.draw(examples, rng)
        rest = sorted(set(range(len(examples))).difference(train, validation))
        rng.shuffle(rest)
        if protocol == "transductive":
            unlabelled = test = rest
        else:
            pool = 0 if self.fixed_test else len(rest) // 2
            unlabelled, test = rest[:pool], rest[pool:]
        for name, rows in ("training", train), ("validation", validation), ("test", test):
            if not rows:
                raise GraphtextError(
                    f"data.split leaves no {name} texts out of {len(examples)}. "
                    "Change its sizes, or add data."
                )
        if len(classes := {examples[row].label for row in train}) < 2:
            raise GraphtextError(f"Training needs two classes, and there is only {min(classes)!r}.")
        return Partition(train, validation, sorted(unlabelled), sorted(test))


@register("split", "per_class")
class PerClass(Split):
    """So many texts from each class. A class too small for that gives a third to each part."""

    def __init__(self, train: PositiveInt = 20, validation: PositiveInt = 20) -> None:
        self.train, self.validation = train, validation

    def draw(self, examples: Sequence[Example], rng: Random) -> tuple[Rows, Rows]:
        train: Rows = []
        validation: Rows = []
        for rows in _shuffled_classes(examples, range(len(examples)), rng):
            first, second = self.train, self.validation
            if len(rows) <= first + second:
                first, second = min(first, max(1, len(rows) // 3)), min(second, len(rows) // 3)
            train += rows[:first]
            validation += rows[first : first + second]
        return train, validation


@register("split", "proportional")
class Proportional(Split):
    """So many texts in all, in proportion to class size, with at least one from each class."""

    def __init__(self, train: PositiveInt, validation: PositiveInt) -> None:
        self.train, self.validation = train, validation

    def draw(self, examples: Sequence[Example], rng: Random) -> tuple[Rows, Rows]:
        classes = _shuffled_classes(examples, range(len(examples)), rng)
        if self.train + self.validation >= len(examples):
            raise GraphtextError(
                f"data.split asks for {self.train} + {self.validation} of {len(examples)} texts, "
                "which leaves none to test. Ask for fewer."
            )
        if min(self.train, self.validation) < len(classes):
            raise GraphtextError(
                f"data.split needs at least {len(classes)} training and validation texts, "
                "one for each class."
            )
        return _take(classes, self.train), _take(classes, self.validation)


@register("split", "standard")
class Standard(Split):
    """The data set's own split, with a share of the training part held out for validation."""

    fixed_test = True

    def __init__(self, validation: Fraction = 0.1) -> None:
        self.validation = validation

    def draw(self, examples: Sequence[Example], rng: Random) -> tuple[Rows, Rows]:
        rows = [row for row, example in enumerate(examples) if example.split == "train"]
        if not rows:
            raise GraphtextError(
                "This data set has no standard split. Set data.split to per_class or proportional."
            )
        return hold_out(examples, rows, self.validation, rng)


@register("split", "labelled_share")
class Ratio(Split):
    """The share `train` of each class is labelled, less `validation` of it. The rest is scored."""

    fixed_test = True

    def __init__(self, train: Fraction = 0.8, validation: Fraction = 0.1) -> None:
        self.train, self.validation = train, validation

    def draw(self, examples: Sequence[Example], rng: Random) -> tuple[Rows, Rows]:
        labelled, _ = hold_out(examples, range(len(examples)), 1 - self.train, rng)
        return hold_out(examples, labelled, self.validation, rng)


def hold_out(
    examples: Sequence[Example], rows: Iterable[int], share: float, rng: Random, least: int = 0
) -> tuple[Rows, Rows]:
    """The rows that stay, and a share of each class, but never its last row."""
    kept: Rows = []
    held: Rows = []
    for members in _shuffled_classes(examples, rows, rng):
        size = min(max(least, round(len(members) * share)), len(members) - 1)
        held += members[:size]
        kept += members[size:]
    return kept, held


def stable_sample(texts: Sequence[str], size: int, seed: int = 0) -> Rows:
    """Chosen by content, so that after a few rows are edited the rest are still in the cache."""
    copies = defaultdict[str, Iterator[int]](count)  # Each copy of a text has a chance of its own.
    ranks = [digest(text, next(copies[text]), seed) for text in texts]
    return sorted(heapq.nsmallest(size, range(len(texts)), ranks.__getitem__))


def _shuffled_classes(examples: Sequence[Example], rows: Iterable[int], rng: Random) -> list[Rows]:
    classes = defaultdict(list)
    for row in rows:
        classes[examples[row].label].append(row)
    return [rng.sample(members, len(members)) for _, members in sorted(classes.items())]


def _take(classes: list[Rows], total: int) -> Rows:
    """Remove `total` rows: one of each class, then always from the one furthest below its share."""
    classes = [rows for rows in classes if rows]
    size = sum(map(len, classes))
    owed = [total * len(rows) / size - 1 for rows in classes]
    taken = [rows.pop() for rows in classes]
    while len(taken) < total:
        neediest = max(range(len(classes)), key=owed.__getitem__)
        owed[neediest] -= 1
        taken.append(classes[neediest].pop())
    return taken
