"""Builders turn documents into DGL graphs with features."""

from graphtext.graphs import entities, tags, words
from graphtext.graphs.builder import Batch, Builder, Corpus, Graphs, NodeSet, State
from graphtext.graphs.corpus_graph import CorpusGraph

__all__ = [
    "Batch",
    "Builder",
    "Corpus",
    "CorpusGraph",
    "Graphs",
    "NodeSet",
    "State",
    "entities",
    "tags",
    "words",
]
