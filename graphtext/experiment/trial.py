"""One variant on its data. A trial is small, so that it can be sent to a worker."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from graphtext import progress
from graphtext.data import Example, Partition
from graphtext.errors import GraphtextError
from graphtext.experiment.results import Provenance, Run, Variant
from graphtext.pipeline import Pipeline
from graphtext.recipe import Recipe
from graphtext.recipe.schema import DataPlan
from graphtext.recipe.spec import plugin_digests
from graphtext.resources.cache import cache_folder
from graphtext.resources.files import digest
from graphtext.text.language import detect_language
from graphtext.training.metrics import evaluate


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    data: DataPlan
    device: str | None

    def plan(self) -> Variant:
        """Split the data and fetch the resources, so that a mistake shows before any training."""
        examples = self.data.dataset.build().examples()
        self._partition(examples, 0)  # A split that cannot be drawn is refused before any download.
        return Variant(
            dataset=self.data.dataset.name,
            protocol=self.data.protocol,
            classes=_classes(examples),
            provenance=self._provenance(examples, self._pipeline(examples, "cpu")),
        )

    def run(
        self, seed: int, planned: Provenance, owner: str, keep_model: bool
    ) -> tuple[Run, dict[str, bytes]]:
        """The scores, and the model's files if it is kept. The same `owner` resumes its work."""
        start, examples = time.perf_counter(), self.data.dataset.build().examples()
        pipeline, partition = self._pipeline(examples, self.device), self._partition(examples, seed)
        if changed := planned.differences(self._provenance(examples, pipeline)):
            raise GraphtextError(f"The run found other {changed} than the experiment began with.")
        rows = {name: [examples[row] for row in part] for name, part in vars(partition).items()}
        snapshot = _snapshot(planned, seed, owner)
        unlabelled = [example.text for example in rows["unlabelled"]]
        fit = pipeline.fit(rows["train"], rows["validation"], unlabelled, seed, snapshot)
        pipeline.renumber([*partition.train, *partition.validation])
        with progress.task("Scoring"):
            documents = pipeline.annotate([example.text for example in rows["test"]])
            predicted = pipeline.read(documents).logits.argmax(dim=1).tolist()
        classes = _classes(examples)
        place = {label: position for position, label in enumerate(classes)}
        result = evaluate(
            [place[example.label] for example in rows["test"]],
            [place[pipeline.classes[number]] for number in predicted],
            classes,
        )
        run = Run(
            **result.scores.model_dump(),
            seed=seed,
            majority_accuracy=result.majority_accuracy,
            sizes={name: len(part) for name, part in rows.items()},
            device=str(pipeline.device),
            seconds=time.perf_counter() - start,
            best=fit.best,
            history=fit.history,
            confusion=result.confusion,
            learned=pipeline.card.learned,
        )
        files = pipeline.files() if keep_model else {}
        snapshot.unlink(missing_ok=True)
        return run, files

    def _pipeline(self, examples: list[Example], device: str | None) -> Pipeline:
        language = self.recipe.text.language or _language(tuple(row.text for row in examples))
        return Pipeline(self.recipe.in_language(language), device)

    def _partition(self, examples: list[Example], seed: int) -> Partition:
        return self.data.split.build().partition(examples, self.data.protocol, seed)

    def _provenance(self, examples: list[Example], pipeline: Pipeline) -> Provenance:
        return Provenance(
            settings=digest(replace(self.recipe, seeds=1).to_yaml()),
            data=digest([(row.text, row.label, row.split) for row in examples]),
            resources=pipeline.resources(),
            plugins=plugin_digests(self.recipe),
            version=version("graphtext"),
        )


_language = lru_cache(maxsize=1)(detect_language)


def _classes(examples: list[Example]) -> list[str]:
    return sorted({example.label for example in examples})


def _snapshot(provenance: Provenance, seed: int, owner: str) -> Path:
    return cache_folder() / "snapshots" / f"{digest(provenance.model_dump(), seed, owner)[:32]}.pt"
