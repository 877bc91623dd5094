"""The model, and the encoders, fusions, readouts and losses that it is composed from."""

from graphtext.nn import (
    attention_readout,
    bigru,
    convolution_readout,
    cross_entropy,
    document_graph,
    embedding,
    fusions,
    gated,
    gcn,
    ggnn,
    hard_aware,
    lstm,
    neighborhood,
    projection,
    readouts,
    sample_invariant,
    transformer,
)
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
    "attention_readout",
    "bigru",
    "convolution_readout",
    "cross_entropy",
    "document_graph",
    "embedding",
    "fusions",
    "gated",
    "gcn",
    "ggnn",
    "hard_aware",
    "lstm",
    "neighborhood",
    "projection",
    "readouts",
    "sample_invariant",
    "transformer",
]
