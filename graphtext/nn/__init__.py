"""The model, and the encoders, fusions, readouts and losses that it is composed from."""

from graphtext.nn import fusions, gcn, hard_aware, neighborhood, readouts, sample_invariant
from graphtext.nn.model import Branch, Head, Model
from graphtext.nn.objective import Loss, Objective, Step
from graphtext.nn.parts import Encoder, Fusion, Readout

__all__ = [
    "Branch",
    "Encoder",
    "Fusion",
    "Head",
    "Loss",
    "Model",
    "Objective",
    "Readout",
    "Step",
    "fusions",
    "gcn",
    "hard_aware",
    "neighborhood",
    "readouts",
    "sample_invariant",
]
