"""From raw text to words, vectors, entities and augmented copies."""

from graphtext.text.annotators import Annotator
from graphtext.text.augmenters import Augmenter
from graphtext.text.document import Annotation, Document
from graphtext.text.linkers import Linker
from graphtext.text.vectors import Vectors, VectorTable

__all__ = ["Annotation", "Annotator", "Augmenter", "Document", "Linker", "VectorTable", "Vectors"]
