"""Entity linking by the TAGME web service: the only part that sends text off the machine."""

import html
import os
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import requests
from pydantic import BaseModel, Field, ValidationError
from requests.adapters import HTTPAdapter, Retry

from graphtext.core.errors import GraphtextError
from graphtext.core.registry import register
from graphtext.core.resources import memo
from graphtext.text.document import Document
from graphtext.text.linkers import NELL_995, Linker
from graphtext.text.transe import surface_name
from graphtext.text.vectors import Matrix, Vectors

TOKEN_VARIABLE = "TAGME_TOKEN"
_RETRY = Retry(3, backoff_factor=0.5, status_forcelist=(429, 502, 503, 504), allowed_methods=None)


class _Annotation(BaseModel):
    spot: str
    rho: float
    title: str | None = None


class _Reply(BaseModel):
    annotations: list[_Annotation]


@register("linker", "tagme")
class Tagme(Linker):
    """Sends each text to TAGME, with the token in `TAGME_TOKEN`; keeps pages that have a vector."""

    def __init__(
        self,
        entities: Vectors = NELL_995,
        min_rho: Annotated[float, Field(ge=0, le=1)] = 0.1,
        language: Literal["en", "de", "it"] = "en",
        url: str = "https://tagme.d4science.org/tagme/tag",
    ) -> None:
        self.entities, self.min_rho, self.language, self.url = entities, min_rho, language, url

    def link(self, documents: Sequence[Document]) -> list[list[str]]:
        with memo.using(memo.Mode.STORE):  # No text should leave the machine twice.
            replies = memo.cached_json(
                [document.text for document in documents],
                self._ask,
                settings=("tagme", self.url, self.language),
                description="Linking entities with TAGME",
                chunk=8,
            )
        return [
            self._entities(document, _Reply.model_validate(reply))
            for document, reply in zip(documents, replies, strict=True)
        ]

    def embed(self, entities: Sequence[str]) -> Matrix:
        return self.entities.look_up(entities)

    def _entities(self, document: Document, reply: _Reply) -> list[str]:
        # An augmented copy shares its original's reply, less the spots whose words it has lost.
        remaining = "".join(document.words)
        names = (
            surface_name(html.unescape(found.title).partition(" (")[0])  # "Mercury (planet)"
            for found in reply.annotations
            if found.title
            and found.rho >= self.min_rho
            and "".join(found.spot.lower().split()) in remaining
        )
        return [name for name in names if name in self.entities]

    def _ask(self, texts: list[str]) -> Iterator[dict[str, object]]:
        if not (token := os.environ.get(TOKEN_VARIABLE)):
            raise GraphtextError(
                f"The tagme linker needs your D4Science token in {TOKEN_VARIABLE}. "
                "The nell and mentions linkers need none."
            )
        with requests.Session() as session:
            session.mount(self.url, HTTPAdapter(max_retries=_RETRY))
            for text in texts:
                yield self._post(session, text, token).model_dump()

    def _post(self, session: requests.Session, text: str, token: str) -> _Reply:
        if not text.strip():
            return _Reply(annotations=[])
        form = {"text": text, "lang": self.language, "gcube-token": token}
        try:
            # A redirect would carry the text and the token to a host that the recipe did not name.
            response = session.post(self.url, data=form, timeout=60, allow_redirects=False)
            if response.status_code != 200:
                raise GraphtextError(
                    f"TAGME at {self.url} answered with status {response.status_code}. "
                    f"Check the address and {TOKEN_VARIABLE}."
                )
            return _Reply.model_validate_json(response.content)
        except (requests.RequestException, ValidationError) as error:
            raise GraphtextError(
                f"TAGME at {self.url} gave no usable answer ({type(error).__name__}). "
                "Try again: the answers so far are cached."
            ) from error
