"""Fitting a model, and scoring it."""

from graphtext.training import gradient, linear, semantic_lstm
from graphtext.training.inputs import Inputs
from graphtext.training.solver import Checkpoint, Fit, HeldOut, Solver, Task

__all__ = [
    "Checkpoint",
    "Fit",
    "HeldOut",
    "Inputs",
    "Solver",
    "Task",
    "gradient",
    "linear",
    "semantic_lstm",
]
