"""The model, and the encoders, fusions, readouts and losses that it is composed from."""

from graphtext.nn.losses.objective import Loss, Objective, Step
from graphtext.nn.parts import Encoder, Fusion, Readout
from graphtext.nn.tree import Branch, Head, Model

__all__ = ["Branch", "Encoder", "Fusion", "Head", "Loss", "Model", "Objective", "Readout", "Step"]
