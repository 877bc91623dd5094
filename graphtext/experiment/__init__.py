"""Experiments: a recipe's variants, each over several seeds, with results kept in a folder."""

from graphtext.experiment.folder import ResultsFolder
from graphtext.experiment.results import Results, Run, Variant
from graphtext.experiment.runner import Experiment

__all__ = ["Experiment", "Results", "ResultsFolder", "Run", "Variant"]
