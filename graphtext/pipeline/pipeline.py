"""The way from raw text to probabilities: annotate, build graphs, run the model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from graphtext import progress
from graphtext.data import Example
from graphtext.data.splits import stable_sample
from graphtext.errors import GraphtextError
from graphtext.graphs import Corpus, Source
from graphtext.graphs.builder import WithheldLabels
from graphtext.nn import Model, Objective
from graphtext.ops.devices import choose_device
from graphtext.pipeline import storage
from graphtext.pipeline.assembly import assemble
from graphtext.pipeline.card import Card
from graphtext.pipeline.evidence import Evidence
from graphtext.pipeline.folding import fold
from graphtext.pipeline.reading import Reading
from graphtext.recipe import Recipe
from graphtext.recipe.spec import plugin_digests, specs_in
from graphtext.resources.memo import cached_by_text
from graphtext.text import Document
from graphtext.text.language import ENGLISH
from graphtext.training import Fit, Inputs, Task


class Pipeline:
    """The parts of a recipe and, after `fit` or `load`, what they have learned."""

    classes: list[Any]
    model: Model
    card: Card
    evidence: Evidence | None = None
    _folded: tuple[Model, dict[str, Source]] | None = None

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
        self.solver = recipe.solver.build()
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
        try:
            objective, task = self.prepare(train, validation, unlabelled, seed)
            fit = self.solver.fit(self.model, objective, replace(task, snapshot=snapshot))
        except Exception as error:
            if own := ", ".join(plugin_digests(self.recipe)):
                error.add_note(f"graphtext.testing.check may find a fault in a plugin: {own}.")
            raise
        learned, resources = self.model.tree.findings(), self.resources(training=False)
        self.card = Card.of(self.recipe, self.classes, task, fit, learned, resources)
        with progress.task("Calibrating"), progress.hushed():
            self.evidence, accuracy = Evidence.gather(fit.held_out, task, self._forward)
        self.card.expected_accuracy = accuracy
        return fit

    def prepare(
        self,
        train: Sequence[Example],
        validation: Sequence[Example],
        unlabelled: Sequence[str] = (),
        seed: int = 0,
    ) -> tuple[Objective, Task]:
        """Fit the builders and assemble an untrained model, and return what its solver needs."""
        labelled, most = [*train, *validation], self.solver.max_unlabelled
        if most is not None and len(unlabelled) > most:
            progress.note(f"Sampling {most:,} of {len(unlabelled):,} unlabelled texts")
            unlabelled = [unlabelled[row] for row in stable_sample(unlabelled, most, seed)]
        documents = self.annotate([*(example.text for example in labelled), *unlabelled])
        self.classes = sorted({example.label for example in labelled})
        index = {label: position for position, label in enumerate(self.classes)}
        labels = [index[example.label] for example in labelled]
        train_labels, validation_labels = labels[: len(train)], labels[len(train) :]
        self._folded = self.evidence = None
        torch.manual_seed(seed)
        shown = train_labels if self.solver.needs_validation else WithheldLabels(len(train))
        for builder in progress.track(self.builders.values(), "Building graphs"):
            builder.fit(Corpus(documents, shown, self.device))
        self.model = assemble(self.recipe, self.builders, len(self.classes)).to(self.device)
        losses = [
            spec.build(in_width=self.model.tree.width, classes=len(self.classes))
            for spec in self.recipe.losses.values()
        ]
        return Objective(losses).to(self.device), Task(
            documents,
            train_labels,
            validation_labels,
            self.builders,
            self.augmenters,
            self.device,
            seed,
            class_names=self.annotate([str(label).replace("_", " ") for label in self.classes]),
        )

    def require_evidence(self) -> Evidence:
        if self.evidence is None:
            raise GraphtextError(
                "This model is from graphtext 0.1, which kept no held-out predictions. "
                "Train it again."
            )
        return self.evidence

    def renumber(self, rows: Sequence[int]) -> None:
        """The labelled text that explanations call n is from now on called rows[n]."""
        self.evidence = self.evidence and self.evidence.renumbered(rows)

    def read(self, documents: Sequence[Document]) -> Reading:
        return Reading.of(documents, *self._forward(documents), self.evidence)

    def read_texts(self, texts: Sequence[str]) -> Reading:
        """The texts are not cached."""
        if isinstance(texts, str):
            raise TypeError("Pass a list of texts, even for one text.")
        return self.read(list(self.annotator.annotate(texts, self.needs)))

    def probabilities(self, documents: Sequence[Document]) -> NDArray[np.float32]:
        """[documents, classes], in the order of `classes`."""
        return self.read(documents).probabilities.numpy()

    def predict_proba(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.read_texts(texts).probabilities.numpy()

    def predict(self, texts: Sequence[str]) -> list[str | None]:
        """The likeliest class of each text, or None for a blank one."""
        best = self.predict_proba(texts).argmax(axis=1)
        return [
            self.classes[c] if text.strip() else None for text, c in zip(texts, best, strict=True)
        ]

    def save(self, folder: Path | str, report: Mapping[str, bytes] | None = None) -> None:
        """The files of a `report` are written with the model, and replaced with it."""
        storage.write(self.files() | dict(report or {}), Path(folder))

    def files(self) -> dict[str, bytes]:
        """What `save` writes."""
        states = {name: builder.state() for name, builder in self.builders.items()}
        recipe = replace(self.recipe, data=None)  # Predicting should not need the data's plugin.
        weights = self.model.state_dict()
        return storage.serialise(
            storage.Saved(recipe, self.classes, self.card, states, weights, self.evidence)
        )

    @classmethod
    def load(cls, folder: Path | str, device: str | None = "cpu") -> Self:
        saved = storage.read(Path(folder))
        pipeline = cls(saved.recipe, device)
        saved.check_resources(pipeline.resources(training=False))
        pipeline.classes, pipeline.card = saved.classes, saved.card
        pipeline.evidence = saved.evidence
        try:
            for name, builder in pipeline.builders.items():
                builder.restore(saved.states[name])
            pipeline.model = assemble(saved.recipe, pipeline.builders, len(saved.classes))
            pipeline.model.load_state_dict(saved.weights)
        except (KeyError, RuntimeError) as error:  # Its recipe does not describe its weights.
            raise storage.damaged(Path(folder), error) from error
        pipeline.model.to(pipeline.device)
        return pipeline

    def _forward(self, documents: Sequence[Document]) -> tuple[Tensor, Tensor]:
        """Logits and unit vectors, on the CPU."""
        if not documents:
            return torch.empty(0, len(self.classes)), torch.empty(0, 0)
        self._folded = model, sources = self._folded or fold(self.model, self.builders)
        inputs = Inputs(sources, documents, self.device)
        logits, vectors = inputs.run(model.read, np.arange(len(documents)))
        return logits.cpu(), functional.normalize(vectors).cpu()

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
