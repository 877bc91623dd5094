"""Train and score each variant on each seed that is not yet done."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from itertools import count
from pathlib import Path

from graphtext import progress
from graphtext.data import Example, Partition
from graphtext.errors import GraphtextError
from graphtext.experiment.folder import FolderTakenError, ResultsFolder
from graphtext.experiment.results import Provenance, Results, Run, Variant
from graphtext.pipeline import Pipeline
from graphtext.recipe import Cookbook, Recipe
from graphtext.recipe.schema import DataPlan
from graphtext.recipe.spec import plugin_digests
from graphtext.resources.cache import cache_folder
from graphtext.resources.files import digest
from graphtext.text.language import detect_language
from graphtext.training.metrics import evaluate

DEFAULT_PARENT = Path("runs")


class Experiment:
    """Construction validates the recipe, splits the data and fetches resources; `run` trains."""

    def __init__(self, book: Cookbook, variants: Sequence[str], device: str | None = None) -> None:
        self._name = book.path.stem
        self._trials = {}
        for name, recipe in book.resolve(variants).items():
            if recipe.data is None:
                raise GraphtextError(f"{self._name} has no `data`. Extend it with a data set.")
            self._trials[name] = _Trial(recipe, recipe.data, device)
        base = json.dumps(book.written() | {"seeds": None}, default=str)
        planned = {name: trial.plan() for name, trial in self._trials.items()}
        self._planned = Results(recipe=digest(base), variants=planned)

    def folder(self, path: Path | None = None) -> ResultsFolder:
        """Without a path: the first of runs/NAME, runs/NAME-2, ... that these runs may join."""
        for attempt in count(1):
            name = self._name if attempt == 1 else f"{self._name}-{attempt}"
            folder = ResultsFolder(path or DEFAULT_PARENT / name, self._planned)
            try:
                folder.read()
                break
            except FolderTakenError:
                if path or not folder.path.exists():
                    raise
        return folder

    def run(self, folder: ResultsFolder) -> dict[str, Variant]:
        for name, trial in self._trials.items():
            finished = folder.finished_seeds(name)
            seeds = [seed for seed in range(trial.recipe.seeds) if seed not in finished]
            if finished:
                progress.note(
                    f"{name}: {len(finished)} finished in {folder.path}, {len(seeds)} to go"
                )
            for seed in progress.track(seeds, f"Seeds of {name}"):
                self._run_seed(name, seed, folder)
        stored = folder.read().variants
        return {name: stored[name] for name in self._trials}

    def _run_seed(self, name: str, seed: int, folder: ResultsFolder) -> None:
        provenance = self._planned.variants[name].provenance.model_dump()
        key = digest(provenance, seed, str(folder.path.resolve()))
        snapshot = cache_folder() / "snapshots" / f"{key[:32]}.pt"
        run, pipeline = self._trials[name].run(seed, snapshot)
        folder.record(name, run, pipeline)
        snapshot.unlink(missing_ok=True)
        progress.note(f"{name}, seed {seed}: {run.accuracy:.2%} in {run.seconds:.0f} s")


@dataclass
class _Trial:
    """One variant on its data."""

    recipe: Recipe
    data: DataPlan
    device: str | None

    @cached_property
    def examples(self) -> list[Example]:
        return self.data.dataset.build().examples()

    @cached_property
    def classes(self) -> list[str]:
        return sorted({example.label for example in self.examples})

    @cached_property
    def language(self) -> str:
        return self.recipe.text.language or detect_language([row.text for row in self.examples])

    def pipeline(self) -> Pipeline:
        return Pipeline(self.recipe.in_language(self.language), self.device)

    def partition(self, seed: int) -> Partition:
        return self.data.split.build().partition(self.examples, self.data.protocol, seed)

    def plan(self) -> Variant:
        self.partition(0)  # A split that cannot be drawn is refused before any download.
        provenance = Provenance(
            settings=digest(replace(self.recipe, seeds=1).to_yaml()),
            data=digest([(row.text, row.label, row.split) for row in self.examples]),
            resources=self.pipeline().resources(),
            plugins=plugin_digests(self.recipe),
            version=version("graphtext"),
        )
        return Variant(
            dataset=self.data.dataset.name,
            protocol=self.data.protocol,
            classes=self.classes,
            provenance=provenance,
        )

    def run(self, seed: int, snapshot: Path) -> tuple[Run, Pipeline]:
        start, partition = time.perf_counter(), self.partition(seed)
        rows = {
            name: [self.examples[row] for row in part] for name, part in vars(partition).items()
        }
        pipeline = self.pipeline()
        unlabelled = [example.text for example in rows["unlabelled"]]
        fit = pipeline.fit(rows["train"], rows["validation"], unlabelled, seed, snapshot)
        with progress.task("Scoring"):
            documents = pipeline.annotate([example.text for example in rows["test"]])
            predicted = [
                pipeline.classes[c] for c in pipeline.probabilities(documents).argmax(axis=1)
            ]
        truth = [example.label for example in rows["test"]]
        place = {label: position for position, label in enumerate(self.classes)}
        result = evaluate([place[c] for c in truth], [place[c] for c in predicted], self.classes)
        run = Run(
            **result.scores.model_dump(),
            seed=seed,
            majority_accuracy=result.majority_accuracy,
            sizes={name: len(examples) for name, examples in rows.items()},
            device=str(pipeline.device),
            seconds=time.perf_counter() - start,
            best=fit.best,
            history=fit.history,
            confusion=result.confusion,
            learned=pipeline.card.learned,
        )
        return run, pipeline
