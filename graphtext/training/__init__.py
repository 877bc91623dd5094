"""Fitting a model's weights, and scoring it."""

from graphtext.training.inputs import Inputs
from graphtext.training.solver import Checkpoint, Fit, HeldOut, Solver, Task

__all__ = ["Checkpoint", "Fit", "HeldOut", "Inputs", "Solver", "Task"]
