"""Builders turn documents into DGL graphs with features."""

from graphtext.graphs import cooccurrence, entities, semantic, syntax, tags, tokens, words
from graphtext.graphs.builder import Batch, Builder, Corpus, Graphs, NodeSet, State
from graphtext.graphs.corpus_graph import CorpusGraph
from graphtext.graphs.edges import Edges

__all__ = [
    "Batch",
    "Builder",
    "Corpus",
    "CorpusGraph",
    "Edges",
    "Graphs",
    "NodeSet",
    "State",
    "cooccurrence",
    "entities",
    "semantic",
    "syntax",
    "tags",
    "tokens",
    "words",
]
