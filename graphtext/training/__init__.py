"""Fitting a model, and scoring it."""

from graphtext.training import gradient, semantic_lstm
from graphtext.training.solver import Checkpoint, Fit, Inputs, Solver, Task

__all__ = ["Checkpoint", "Fit", "Inputs", "Solver", "Task", "gradient", "semantic_lstm"]
