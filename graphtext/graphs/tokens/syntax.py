"""TextGSL's syntax edges."""

import numpy as np

from graphtext.core.registry import register
from graphtext.graphs.tokens.edges import Edges, Pairs
from graphtext.text import Document


@register("edges", "syntax")
class Syntax(Edges):
    """Both ways along each dependency arc that the annotator finds."""

    reads_labels = False
    needs = frozenset({"heads"})

    def connect(self, document: Document) -> Pairs:
        heads = np.asarray(document.heads)
        dependents = np.flatnonzero(heads != np.arange(len(heads)))
        return np.hstack([[dependents, heads[dependents]], [heads[dependents], dependents]])
