"""From raw text to words, vectors, entities and augmented copies."""

from graphtext.text import (
    back_translation,
    glove,
    spacy_annotator,
    stanza_annotator,
    synonyms,
    tagme,
    tokeniser,
    transe,
    wordnet,
)
from graphtext.text.annotators import Annotator
from graphtext.text.augmenters import Augmenter
from graphtext.text.document import Document, Layer
from graphtext.text.linkers import Linker
from graphtext.text.vectors import Table as VectorTable
from graphtext.text.vectors import Vectors

__all__ = [
    "Annotator",
    "Augmenter",
    "Document",
    "Layer",
    "Linker",
    "VectorTable",
    "Vectors",
    "back_translation",
    "glove",
    "spacy_annotator",
    "stanza_annotator",
    "synonyms",
    "tagme",
    "tokeniser",
    "transe",
    "wordnet",
]
