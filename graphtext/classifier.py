"""The Python API: a scikit-learn estimator over raw strings."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from graphtext import progress, trust
from graphtext.data import Example
from graphtext.data.arguments import check_classes, paired, strings
from graphtext.data.splits import hold_out
from graphtext.errors import GraphtextError, unknown
from graphtext.pipeline import Pipeline
from graphtext.pipeline.card import Card
from graphtext.pipeline.reading import Reading
from graphtext.recipe import FULL, Cookbook, Recipe
from graphtext.text.language import ENGLISH, detect_language

MULTILINGUAL = "multilingual"
"""The variant that is used, if a recipe has it, when the texts are not English."""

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
        texts, labels = paired(texts, labels)
        filled = [row for row, text in enumerate(texts) if text.strip()]
        rows = [row for row in filled if labels[row] is not None]
        check_classes(examples := [Example(texts[row], labels[row]) for row in rows])
        pool = [texts[row] for row in filled if labels[row] is None]
        pool += filter(str.strip, strings(() if unlabelled is None else unlabelled))
        recipe = self._recipe_for([example.text for example in examples] + pool)
        pipeline, parts = Pipeline(recipe, self.device), (list(range(len(rows))), list[int]())
        if pipeline.solver.needs_validation:
            parts = self._hold_out(examples)
        pipeline.resources()  # A failed download should not cost the time of annotating.
        train, validation = ([examples[n] for n in part] for part in parts)
        pipeline.fit(train, validation, pool, self.random_state)
        pipeline.renumber([rows[n] for part in parts for n in part])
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
        return self.read(texts).probabilities.numpy()

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """The likeliest class of each text, or None for a blank one."""
        best = self.predict_proba(texts := strings(texts)).argmax(axis=1)
        labels = self.classes_[best]
        if any(blank := [not text.strip() for text in texts]):
            labels = labels.astype(object)
            labels[blank] = None
        return labels

    def read(self, texts: Iterable[str]) -> Reading:
        """Logits, vectors and probabilities, and whether each text is like the training texts."""
        return self._fitted().read_texts(self._checked(texts))

    def needs_review(self, texts: Iterable[str], accuracy: float = 0.9) -> list[str | None]:
        """For each text "unsure", "unfamiliar" or None. Those with None reach `accuracy`."""
        threshold = trust.threshold_for(self._fitted(), accuracy)
        return trust.reasons_to_review(self.read(texts), threshold)

    def explain(
        self, texts: Iterable[str], words: int = 5, examples: int = 3
    ) -> list[trust.Explanation]:
        """The words that drove each label, and the nearest texts by their position in `fit`."""
        return trust.explain(self._fitted(), self._checked(texts), words, examples)

    def review(
        self,
        texts: Iterable[str],
        labels: Iterable[Any],
        count: int = 100,
        suspects: int | None = None,
        confirmed: Iterable[int] = (),
    ) -> trust.Review:
        """The `count` unlabelled texts most worth labelling, and labels that are probably wrong."""
        return trust.review(self._fitted(), *paired(texts, labels), count, suspects, set(confirmed))

    def class_shares(
        self, texts: Iterable[str], labels: Iterable[Any] | None = None
    ) -> list[trust.Share]:
        """Each class's share, with an interval. Texts without `labels` are predicted."""
        texts, classes = strings(texts), self._fitted().classes
        texts, labels = paired(texts, [None] * len(texts) if labels is None else labels)
        rows = [(text, label) for text, label in zip(texts, labels, strict=True) if text.strip()]
        if strange := {label for _, label in rows} - {None, *classes}:
            raise GraphtextError(unknown("class", min(strange, key=str), map(str, classes)))
        tally = trust.Tally(self.pipeline_)
        tally.add_labelled([classes.index(label) for _, label in rows if label is not None])
        tally.add(self.read(text for text, label in rows if label is None).logits)
        return tally.shares()

    def save(self, folder: Path | str) -> None:
        """An earlier model in the folder is replaced, and anything else is refused."""
        self._fitted().save(folder)

    @classmethod
    def load(cls, folder: Path | str, device: str | None = None) -> Self:
        pipeline = Pipeline.load(folder, device)
        classifier = cls(Path(folder, "recipe.yaml"), device=device)
        classifier.pipeline_ = pipeline
        return classifier

    def _fitted(self) -> Pipeline:
        check_is_fitted(self)
        return self.pipeline_

    def _checked(self, texts: Iterable[str]) -> list[str]:
        """Warn, once, if an English model is given enough of another language to be sure of it."""
        texts = strings(texts)
        if self.card_.language != ENGLISH or self._warned or sum(map(len, texts)) < 20:
            return texts
        if (language := detect_language(texts)) != ENGLISH:
            self._warned = True
            progress.note(
                f"Warning: the model was trained on English, and these texts seem to be in "
                f"{language!r}. Its labels will be poor. Train with that language to read both."
            )
        return texts

    def _hold_out(self, examples: Sequence[Example]) -> tuple[list[int], list[int]]:
        """A share of each class that has more than one text, for a solver that picks an epoch."""
        rows, rng = range(len(examples)), Random(self.random_state)
        train, validation = hold_out(examples, rows, VALIDATION_SHARE, rng, least=1)
        if not validation:
            raise GraphtextError(
                "This recipe holds some labels out, and each class, such as "
                f"{examples[0].label!r}, has only one. Label more texts, or use the default recipe."
            )
        return train, validation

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
