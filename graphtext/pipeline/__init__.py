"""A recipe brought to life: from raw text to probabilities."""

from graphtext.pipeline.pipeline import Pipeline

__all__ = ["Pipeline"]
