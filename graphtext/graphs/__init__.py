"""Builders turn documents into graphs with features."""

from graphtext.graphs.batch import Batch
from graphtext.graphs.builder import Builder, Corpus, Graphs, NodeSet, Source, State
from graphtext.graphs.corpus.graph import CorpusGraph
from graphtext.graphs.corpus.heterograph import Heterograph, StoredDocuments
from graphtext.graphs.documents.features import DocumentFeatures
from graphtext.graphs.tokens.edges import Edges

__all__ = [
    "Batch",
    "Builder",
    "Corpus",
    "CorpusGraph",
    "DocumentFeatures",
    "Edges",
    "Graphs",
    "Heterograph",
    "NodeSet",
    "Source",
    "State",
    "StoredDocuments",
]
