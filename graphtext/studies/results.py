"""The content of results.json. docs/results.md describes each field."""

from collections.abc import Callable, Sequence
from statistics import fmean, stdev
from typing import Any

from pydantic import BaseModel, computed_field

from graphtext.training import Checkpoint
from graphtext.training.metrics import Scores

FORMAT = 2


class Run(Scores):
    """One seed's scores on the test texts."""

    seed: int
    majority_accuracy: float
    """The accuracy of giving every test text the commonest class among them."""
    sizes: dict[str, int]
    device: str
    seconds: float
    best: Checkpoint
    history: list[Checkpoint]
    confusion: list[list[int]]
    learned: dict[str, float]
    """What the layers report of themselves, such as the weight of each type of edge."""


class Provenance(BaseModel):
    """All that a variant's scores depend on, besides the seed. Only equal ones share a folder."""

    settings: str
    data: str
    resources: dict[str, str]
    plugins: dict[str, str]
    version: str
    code: str = ""
    """A digest of the source of all the parts, built-in ones too."""

    def differences(self, other: "Provenance") -> str:
        """Name the fields that differ, in words."""
        return " and ".join(key for key, value in self if value != getattr(other, key))


class Variant(BaseModel):
    dataset: str
    protocol: str
    classes: list[str]
    provenance: Provenance
    study: str | None = None
    point: dict[str, Any] = {}
    """Its place in that study's grid."""
    runs: list[Run] = []
    failures: dict[int, str] = {}
    """Why each seed failed that has not succeeded since."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def mean(self) -> Scores | None:
        return self._over_seeds(fmean)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def std(self) -> Scores | None:
        """The sample standard deviation, or zero for one run."""
        return self._over_seeds(lambda values: stdev(values) if len(values) > 1 else 0.0)

    @property
    def learned(self) -> dict[str, float]:
        """The mean over seeds."""
        keys = self.runs[0].learned if self.runs else ()
        return {key: fmean(run.learned[key] for run in self.runs) for key in keys}

    def against(self, other: "Variant") -> tuple[float, float | None] | None:
        """Give the mean lead in accuracy over the shared seeds, and a paired t-test's p."""
        theirs = {run.seed: run.accuracy for run in other.runs}
        leads = [run.accuracy - theirs[run.seed] for run in self.runs if run.seed in theirs]
        if not leads or self.provenance.data != other.provenance.data:
            return None
        if len(leads) < 2 or stdev(leads) < 1e-12:  # The test needs a spread.
            return fmean(leads), None
        from scipy.stats import ttest_1samp

        return fmean(leads), float(ttest_1samp(leads, 0).pvalue)

    def _over_seeds(self, statistic: Callable[[Sequence[float]], float]) -> Scores | None:
        if not self.runs:
            return None
        columns = {key: [getattr(run, key) for run in self.runs] for key in Scores.model_fields}
        return Scores(**{key: statistic(values) for key, values in columns.items()})


class Results(BaseModel):
    format: int = FORMAT
    recipe: str
    """A digest of the recipe that the variants are variants of."""
    variants: dict[str, Variant] = {}
