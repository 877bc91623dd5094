"""Builders turn documents into DGL graphs with features."""

from graphtext.graphs import (
    cooccurrence,
    entities,
    pte,
    semantic,
    sentences,
    syntax,
    tags,
    tokens,
    topics,
    word_texts,
    words,
)
from graphtext.graphs.builder import Batch, Builder, Corpus, Graphs, NodeSet, Source, State
from graphtext.graphs.corpus_graph import CorpusGraph
from graphtext.graphs.document_features import DocumentFeatures
from graphtext.graphs.edges import Edges

__all__ = [
    "Batch",
    "Builder",
    "Corpus",
    "CorpusGraph",
    "DocumentFeatures",
    "Edges",
    "Graphs",
    "NodeSet",
    "Source",
    "State",
    "cooccurrence",
    "entities",
    "pte",
    "semantic",
    "sentences",
    "syntax",
    "tags",
    "tokens",
    "topics",
    "word_texts",
    "words",
]
