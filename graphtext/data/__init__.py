"""Labelled texts, and the ways to split them."""

from graphtext.data import named, reuters
from graphtext.data.dataset import Dataset, Example
from graphtext.data.splits import Partition, Split

__all__ = ["Dataset", "Example", "Partition", "Split", "named", "reuters"]
