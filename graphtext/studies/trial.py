"""One variant on its data. A trial is small, so that it can be sent to a worker."""

import time
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from graphtext.core import progress
from graphtext.core.errors import GraphtextError
from graphtext.core.resources import cache, memo
from graphtext.core.resources.files import digest
from graphtext.data import Example, Partition
from graphtext.model.fitting import Trainer
from graphtext.model.recipe import Recipe
from graphtext.model.recipe.schema import DataPlan
from graphtext.model.recipe.spec import code_digest, plugin_digests
from graphtext.studies.results import Provenance, Run, Variant
from graphtext.text.language import detect_language
from graphtext.training.metrics import evaluate
from graphtext.training.target import Target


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
            classes=sorted({example.label for example in examples}),
            provenance=self._provenance(examples, self._trainer(examples, "cpu")),
        )

    def run(
        self, seed: int, planned: Provenance, owner: str, keep_model: bool
    ) -> tuple[Run, dict[str, bytes]]:
        """Train and score, and give the model's files if kept. The same `owner` resumes."""
        start, examples = time.perf_counter(), self.data.dataset.build().examples()
        trainer, partition = self._trainer(examples, self.device), self._partition(examples, seed)
        if changed := planned.differences(self._provenance(examples, trainer)):
            raise GraphtextError(f"The run found other {changed} than the experiment began with.")
        rows = {name: [examples[row] for row in part] for name, part in vars(partition).items()}
        snapshot = _snapshot(planned, seed, owner)
        texts = {name: [example.text for example in part] for name, part in rows.items()}
        labelled = [*texts["train"], *texts["validation"]]
        trainer = trainer.narrowed_by(rows["train"])
        corpus = trainer.fit_corpus(labelled, texts["unlabelled"], seed)
        numbers = [*partition.train, *partition.validation]
        predictor, fit = trainer.fit_labels(
            corpus, rows["train"], rows["validation"], numbers, snapshot
        )
        with progress.task("Scoring"), memo.using(memo.Mode.STORE):
            _, predictions = predictor.read(texts["test"])
        target = Target.of(example.label for example in examples)
        truth = target.encode(example.label for example in rows["test"])
        predicted = target.encode(predictor.target.decode(predictions.codes))
        result = evaluate(truth, predicted, target.classes)
        run = Run(
            **result.scores.model_dump(),
            seed=seed,
            majority_accuracy=result.majority_accuracy,
            sizes={name: len(part) for name, part in rows.items()},
            device=str(predictor.device),
            seconds=time.perf_counter() - start,
            best=fit.best,
            history=fit.history,
            confusion=result.confusion,
            learned=predictor.card.learned,
        )
        files = predictor.files() if keep_model else {}
        if snapshot:
            snapshot.unlink(missing_ok=True)
        return run, files

    def _trainer(self, examples: list[Example], device: str | None) -> Trainer:
        language = self.recipe.text.language or _language(tuple(row.text for row in examples))
        return Trainer(self.recipe.in_language(language), device)

    def _partition(self, examples: list[Example], seed: int) -> Partition:
        return self.data.split.build().partition(examples, self.data.protocol, seed)

    def _provenance(self, examples: list[Example], trainer: Trainer) -> Provenance:
        return Provenance(
            settings=digest(replace(self.recipe, seeds=1).to_yaml()),
            data=digest([(row.text, row.label, row.split) for row in examples]),
            resources=trainer.resources(),
            plugins=plugin_digests(self.recipe),
            version=version("graphtext"),
            code=code_digest(self.recipe),
        )


_language = lru_cache(maxsize=1)(detect_language)


def _snapshot(provenance: Provenance, seed: int, owner: str) -> Path | None:
    """Give the place of a training's snapshot, or None if the cache cannot be written."""
    try:
        return cache.writable_path(f"snapshots/{digest(provenance.model_dump(), seed, owner)[:32]}")
    except OSError:
        return None
