"""Users' tables, named data sets, and the ways to split them."""

from graphtext.data.dataset import Dataset, Example
from graphtext.data.splits import Partition, Split

__all__ = ["Dataset", "Example", "Partition", "Split"]
