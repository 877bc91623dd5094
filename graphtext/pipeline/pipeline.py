"""The way from raw text to probabilities: annotate, build graphs, run the model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray

from graphtext import progress
from graphtext.data import Example
from graphtext.errors import GraphtextError
from graphtext.graphs import Corpus
from graphtext.nn import Model, Objective
from graphtext.pipeline import storage
from graphtext.pipeline.assembly import assemble
from graphtext.pipeline.card import Card, Data
from graphtext.recipe import Recipe
from graphtext.recipe.spec import specs_in
from graphtext.resources.memo import cached_by_text
from graphtext.text import Document
from graphtext.text.language import ENGLISH
from graphtext.training import Fit, Inputs, Task
from graphtext.training.devices import choose_device
from graphtext.training.metrics import evaluate


class Pipeline:
    """The parts of a recipe and, after `fit` or `load`, what they have learned."""

    classes: list[Any]
    model: Model
    card: Card

    def __init__(self, recipe: Recipe, device: str | None = "cpu") -> None:
        """With no `device`, CUDA is used if there is one that can run the recipe."""
        cpu_only = [spec.name for spec in specs_in(recipe) if spec.part.cpu_only]
        self.recipe, self.device = recipe, choose_device(device, cpu_only)
        self.language = recipe.text.language or ENGLISH
        self.annotator = recipe.text.annotator.build(text_language=self.language)
        vectors = recipe.text.vectors.build()
        self.builders = {name: spec.build(vectors=vectors) for name, spec in recipe.graphs.items()}
        self.needs = frozenset().union(*(builder.needs for builder in self.builders.values()))
        self.augmenters = [
            spec.build(vectors=vectors, annotate=self.annotate)
            for spec in recipe.augmenters.values()
            if recipe.augmented_losses
        ]
        self._check_language()

    def resources(self, training: bool = True) -> dict[str, str]:
        """Fetch what the parts read from outside, and name each item with its version."""
        parts = [self.annotator, *self.builders.values(), *(self.augmenters if training else ())]
        return {name: mark for part in parts for name, mark in part.resources().items()}

    def annotate(self, texts: Sequence[str]) -> list[Document]:
        """Annotate through the cache."""
        rows = cached_by_text(
            texts,
            lambda missing: map(Document.layers, self.annotator.annotate(missing, self.needs)),
            settings=(self.annotator.identity(), sorted(self.needs)),
            description="Annotating texts",
            chunk=128,
        )
        return [Document.from_cache(text, row) for text, row in zip(texts, rows, strict=True)]

    def fit(
        self,
        train: Sequence[Example],
        validation: Sequence[Example],
        unlabelled: Sequence[str] = (),
        seed: int = 0,
        snapshot: Path | None = None,
    ) -> Fit:
        """An interrupted call resumes if it is repeated with the same `snapshot` file."""
        solver, labelled = self.recipe.solver.build(), [*train, *validation]
        if solver.max_unlabelled is not None and len(unlabelled) > solver.max_unlabelled:
            progress.note(
                f"Sampling {solver.max_unlabelled:,} of {len(unlabelled):,} unlabelled texts"
            )
            unlabelled = Random(seed).sample(list(unlabelled), solver.max_unlabelled)
        documents = self.annotate([*(example.text for example in labelled), *unlabelled])
        self.classes = sorted({example.label for example in labelled})
        index = {label: position for position, label in enumerate(self.classes)}
        labels = [index[example.label] for example in labelled]
        train_labels, validation_labels = labels[: len(train)], labels[len(train) :]
        torch.manual_seed(seed)
        for builder in progress.track(self.builders.values(), "Building graphs"):
            builder.fit(Corpus(documents, train_labels, self.device))
        self.model = assemble(self.recipe, self.builders, len(self.classes)).to(self.device)
        losses = [
            spec.build(in_width=self.model.tree.width, classes=len(self.classes))
            for spec in self.recipe.losses.values()
        ]
        task = Task(
            documents,
            train_labels,
            validation_labels,
            self.builders,
            self.augmenters,
            self.device,
            seed,
            snapshot,
            class_names=self.annotate([str(label).replace("_", " ") for label in self.classes]),
        )
        fit = solver.fit(self.model, Objective(losses).to(self.device), task)
        self.card = self._card(fit, labels, len(unlabelled))
        return fit

    def probabilities(self, documents: Sequence[Document]) -> NDArray[np.float32]:
        """[documents, classes], in the order of `classes`."""
        inputs = Inputs(self.builders, documents, self.device)
        return inputs.logits(self.model, np.arange(len(documents))).softmax(dim=1).numpy(force=True)

    def predict_proba(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[texts, classes], in the order of `classes`. The texts are not cached."""
        if isinstance(texts, str):
            raise TypeError("Pass a list of texts, even for one text.")
        return self.probabilities(list(self.annotator.annotate(texts, self.needs)))

    def predict(self, texts: Sequence[str]) -> list[str | None]:
        """The likeliest class of each text, or None for a blank one."""
        best = self.predict_proba(texts).argmax(axis=1)
        return [
            self.classes[c] if text.strip() else None for text, c in zip(texts, best, strict=True)
        ]

    def save(self, folder: Path | str) -> None:
        states = {name: builder.state() for name, builder in self.builders.items()}
        recipe = replace(self.recipe, data=None)  # Predicting should not need the data's plugin.
        saved = storage.Saved(recipe, self.classes, self.card, states, self.model.state_dict())
        storage.write(saved, Path(folder))

    @classmethod
    def load(cls, folder: Path | str, device: str | None = "cpu") -> Self:
        saved = storage.read(Path(folder))
        pipeline = cls(saved.recipe, device)
        saved.check_resources(pipeline.resources(training=False))
        pipeline.classes, pipeline.card = saved.classes, saved.card
        try:
            for name, builder in pipeline.builders.items():
                builder.restore(saved.states[name])
            pipeline.model = assemble(saved.recipe, pipeline.builders, len(saved.classes))
            pipeline.model.load_state_dict(saved.weights)
        except (KeyError, RuntimeError) as error:  # Its recipe does not describe its weights.
            raise storage.damaged(Path(folder), error) from error
        pipeline.model.to(pipeline.device)
        return pipeline

    def _check_language(self) -> None:
        for holder in self.annotator, *self.builders.values(), *self.augmenters:
            for part in holder.walk():
                if part.reads not in (None, self.language):
                    raise GraphtextError(
                        f"The texts' language is {self.language!r}, and one of the recipe's parts "
                        f"({part.kind}) is for {part.reads!r}. Train with the default recipe, "
                        "or set text.annotator and text.vectors for that language. "
                        "If the language was misread, set text.language."
                    )

    def _card(self, fit: Fit, labels: Sequence[int], unlabelled: int) -> Card:
        held_out, counts = fit.held_out, Counter(labels)
        labelled = {str(label): counts[place] for place, label in enumerate(self.classes)}
        return Card(
            graphtext=version("graphtext"),
            language=self.language,
            data=Data(
                source=self.recipe.data.dataset.name if self.recipe.data else None,
                labelled=labelled,
                unlabelled=unlabelled,
            ),
            estimated_by=held_out.method,
            estimate=evaluate(
                held_out.labels.tolist(), held_out.logits.argmax(dim=1).tolist(), self.classes
            ),
            learned=self.model.tree.findings()
            | {f"solver.{key}": value for key, value in fit.settings.items()},
            resources=self.resources(training=False),
        )
