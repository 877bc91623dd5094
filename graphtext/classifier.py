"""The Python API: a scikit-learn estimator over raw strings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from graphtext import progress
from graphtext.data import Example
from graphtext.errors import GraphtextError
from graphtext.pipeline import Pipeline
from graphtext.pipeline.card import Card
from graphtext.recipe import FULL, Cookbook, Recipe
from graphtext.text.language import ENGLISH, detect_language

MULTILINGUAL = "multilingual"
"""The variant that is used, if a recipe has it, when the texts are not English."""

MAX_CLASSES = 1000
VALIDATION_SHARE = 0.2


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns from a few labelled texts and any number of unlabelled ones.

    `recipe` is a path or a bundled recipe's name, and `settings` are `KEY=VALUE` changes to it.
    `language` is an ISO 639 code, and is detected by default. `device` is CUDA if there is one.
    """

    _warned = False

    def __init__(
        self,
        recipe: str | Path = "default",
        *,
        language: str | None = None,
        settings: Sequence[str] = (),
        device: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.recipe, self.language, self.settings = recipe, language, settings
        self.device, self.random_state = device, random_state

    def fit(
        self, texts: Iterable[str], labels: Iterable[Any], unlabelled: Iterable[str] | None = None
    ) -> Self:
        """A label that is None, NaN or empty marks a text as unlabelled. Blanks are ignored."""
        texts, labels = _strings(texts), [_label(label) for label in _column(labels)]
        if len(texts) != len(labels):
            raise GraphtextError(f"There are {len(texts):,} texts but {len(labels):,} labels.")
        rows = [(text, label) for text, label in zip(texts, labels, strict=True) if text.strip()]
        examples = [Example(text, label) for text, label in rows if label is not None]
        _check_classes(examples)
        pool = [text for text, label in rows if label is None]
        pool += filter(str.strip, _strings(() if unlabelled is None else unlabelled))
        recipe = self._recipe_for([text for text, _ in rows] + pool)
        train, validation = examples, list[Example]()
        if recipe.solver.part.needs_validation:
            train, validation = _hold_out(examples, Random(self.random_state))
        pipeline = Pipeline(recipe, self.device)
        pipeline.resources()  # A failed download should not cost the time of annotating.
        pipeline.fit(train, validation, pool, self.random_state)
        self.pipeline_ = pipeline
        return self

    @property
    def classes_(self) -> NDArray[Any]:
        classes = self.pipeline_.classes
        return np.array(classes, object if isinstance(classes[0], str) else None)

    @property
    def card_(self) -> Card:
        """What the model was trained on, and its estimated scores."""
        return self.pipeline_.card

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """[texts, classes], in the order of `classes_`. A blank text gets equal probabilities."""
        check_is_fitted(self)
        texts = _strings(texts)
        self._mind_the_language(texts)
        probabilities = self.pipeline_.predict_proba(texts)
        probabilities[_blank(texts)] = 1 / len(self.classes_)
        return probabilities

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """The likeliest class of each text, or None for a blank one."""
        texts = _strings(texts)
        best = self.predict_proba(texts).argmax(axis=1)
        labels = self.classes_[best]
        if (blank := _blank(texts)).any():
            labels = labels.astype(object)
            labels[blank] = None
        return labels

    def save(self, folder: Path | str) -> None:
        """An earlier model in the folder is replaced, and anything else is refused."""
        check_is_fitted(self)
        self.pipeline_.save(folder)

    @classmethod
    def load(cls, folder: Path | str, device: str | None = None) -> Self:
        pipeline = Pipeline.load(folder, device)
        classifier = cls(Path(folder, "recipe.yaml"), device=device)
        classifier.pipeline_ = pipeline
        return classifier

    def _mind_the_language(self, texts: Sequence[str]) -> None:
        """Warn, once, if an English model is given enough of another language to be sure of it."""
        if self.card_.language != ENGLISH or self._warned or sum(map(len, texts)) < 20:
            return
        if (language := detect_language(texts)) != ENGLISH:
            self._warned = True
            progress.note(
                f"Warning: the model was trained on English, and these texts seem to be in "
                f"{language!r}. Its labels will be poor. Train with that language to read both."
            )

    def _recipe_for(self, texts: Sequence[str]) -> Recipe:
        code = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", (self.language or "").lower())
        if self.language and not code:
            raise GraphtextError(
                f"Give the language as a code such as de or zh, not {self.language!r}."
            )
        stated = [f"text.language={code[1]}"] if code else []
        book = Cookbook(str(self.recipe), ["data=null", *self.settings, *stated])
        recipe = book.resolve()[FULL]
        language = recipe.text.language or detect_language(texts)
        if language != ENGLISH and MULTILINGUAL in book.variants:
            progress.note(f"The texts' language is {language!r}, so multilingual parts are used")
            recipe = book.resolve([MULTILINGUAL])[MULTILINGUAL]
        return recipe.in_language(language)


def _column(values: Iterable[Any]) -> Iterable[Any]:
    if isinstance(values, str) or getattr(values, "ndim", 1) != 1:
        raise GraphtextError("Pass a list, even for one text, or one column of a table.")
    return values


def _strings(texts: Iterable[Any]) -> list[str]:
    strings = [
        text if isinstance(text, str) or not _missing(text) else "" for text in _column(texts)
    ]
    for text in strings:
        if not isinstance(text, str):
            raise GraphtextError(f"A text must be a string, not {text!r:.60}.")
    return [text.encode(errors="replace").decode() for text in strings]  # Half an emoji is no text.


def _blank(texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([not text.strip() for text in texts], bool)


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def _label(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if _missing(label) or (isinstance(label, str) and not label.strip()):
        return None
    if not isinstance(label, str | int | float):
        raise GraphtextError(f"Each text takes one label, a string or a number, not {label!r:.60}.")
    return label


def _check_classes(examples: Sequence[Example]) -> None:
    classes = {example.label for example in examples}
    if len({isinstance(label, str) for label in classes}) > 1:
        raise GraphtextError("The labels mix strings and numbers. Make them all one or the other.")
    if len(classes) < 2:
        found = f"all labelled texts are {min(classes)!r}" if classes else "no text has a label"
        raise GraphtextError(f"Training needs two classes, and {found}.")
    if len(classes) > MAX_CLASSES:
        raise GraphtextError(
            f"There are {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Are these the labels?"
        )


def _hold_out(examples: Sequence[Example], rng: Random) -> tuple[list[Example], list[Example]]:
    """A share of each class that has more than one text, for a solver that picks an epoch."""
    classes, train, validation = defaultdict(list), [], []
    for example in rng.sample(list(examples), len(examples)):
        classes[example.label].append(example)
    for members in classes.values():
        size = min(len(members) - 1, max(1, round(VALIDATION_SHARE * len(members))))
        validation += members[:size]
        train += members[size:]
    if not validation:
        raise GraphtextError(
            f"This recipe holds some labels out, and each class, such as {examples[0].label!r}, "
            "has only one. Label more texts, or use the default recipe."
        )
    return train, validation
