"""Annotators turn raw texts into documents."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from functools import cached_property
from typing import Any

from graphtext.errors import GraphtextError
from graphtext.registry import Part, register
from graphtext.resources.spacy_pipelines import pipeline_folder, pipeline_version
from graphtext.text.document import Document, Layer


class Annotator(Part, ABC):
    kind = "annotator"

    @abstractmethod
    def annotate(self, texts: Sequence[str], needs: Set[Layer]) -> list[Document]:
        """One document for each text, with its words and the layers in `needs`."""


@register("annotator", "spacy")
class SpacyAnnotator(Annotator):
    """A spaCy pipeline, by name or folder. Only the components that the recipe needs are run."""

    def __init__(self, pipeline: str = "en_core_web_lg") -> None:
        self.pipeline = pipeline

    def resources(self) -> dict[str, str]:
        return {self.pipeline: pipeline_version(self.pipeline)}

    def annotate(self, texts: Sequence[str], needs: Set[Layer]) -> list[Document]:
        longest = max(texts, key=len, default="")
        if len(longest) > self._nlp.max_length:
            raise GraphtextError(
                f"The text that starts {longest[:40]!r} has {len(longest):,} characters, "
                f"and the limit is {self._nlp.max_length:,}. Split it."
            )
        if "mentions" in needs:
            idle: list[str] = []
        else:
            idle = ["parser", "ner"] if "tags" in needs else self._nlp.pipe_names
        return [_convert(doc, needs) for doc in self._nlp.pipe(texts, disable=idle)]

    @cached_property
    def _nlp(self) -> Any:
        import spacy

        return spacy.load(pipeline_folder(self.pipeline), exclude=["lemmatizer", "senter"])


def _convert(doc: Any, needs: Set[Layer]) -> Document:
    tokens = [token for token in doc if not token.is_space]
    return Document(
        text=doc.text,
        words=[token.lower_ for token in tokens],
        content=[_is_content(token) for token in tokens],
        tags=[token.tag_ or token.pos_ for token in tokens] if "tags" in needs else (),
        mentions=_mentions(doc) if "mentions" in needs else (),
    )


def _is_content(token: Any) -> bool:
    return not (token.is_stop or token.is_punct or token.is_space)


def _mentions(doc: Any) -> list[str]:
    chunks = doc.noun_chunks if doc.vocab.get_noun_chunks else ()  # Chinese, for one, has none.
    spans = (*doc.ents, *chunks)
    phrases = (" ".join(token.lower_ for token in span if _is_content(token)) for span in spans)
    return list(dict.fromkeys(filter(None, phrases)))
