"""Stanza's models are not downloaded here: its pipeline is replaced by its own Document objects."""

import sys

import pytest
import stanza

from graphtext import GraphtextError
from graphtext.text.stanza_annotator import StanzaAnnotator

TEXT = "Firms can't borrow. The New Bank helps"
SENTENCES = [
    [
        {"id": 1, "text": "Firms", "xpos": "NNS", "head": 4, "ner": "O"},
        {"id": (2, 3), "text": "can't", "ner": "O"},
        {"id": 2, "text": "ca", "xpos": "MD", "head": 4},
        {"id": 3, "text": "n't", "xpos": "RB", "head": 4},
        {"id": 4, "text": "borrow", "xpos": "VB", "head": 0, "ner": "O"},
        {"id": 5, "text": ".", "upos": "PUNCT", "head": 4, "ner": "O"},
    ],
    [
        {
            "id": 1,
            "text": "The",
            "xpos": "DT",
            "head": 3,
            "ner": "B-ORG",
            "start_char": 20,
            "end_char": 23,
        },
        {
            "id": 2,
            "text": "New",
            "xpos": "NNP",
            "head": 3,
            "ner": "I-ORG",
            "start_char": 24,
            "end_char": 27,
        },
        {
            "id": 3,
            "text": "Bank",
            "xpos": "NNP",
            "head": 4,
            "ner": "E-ORG",
            "start_char": 28,
            "end_char": 32,
        },
        {"id": 4, "text": "helps", "xpos": "VBZ", "head": 0, "ner": "O"},
    ],
]


def test_stanzas_documents_are_converted(monkeypatch):
    class Parsed:
        def __init__(self, language, processors, **options):
            assert set(processors.split(",")) == {"tokenize", "pos", "lemma", "depparse", "ner"}

        def bulk_process(self, texts):
            docs = [stanza.Document(SENTENCES if text else [], text=text) for text in texts]
            docs[0].build_ents()
            return docs

    monkeypatch.setattr(stanza, "Pipeline", Parsed)
    document, empty = StanzaAnnotator().annotate([TEXT, ""], {"tags", "heads", "mentions"})
    assert document.content_words == ["firms", "borrow", "new", "bank", "helps"]
    assert list(document.heads) == [3, 3, 3, 3, 3, 7, 7, 8, 8]
    assert document.tags[:5] == ("NNS", "MD", "RB", "VB", "PUNCT")
    assert document.mentions == ["new bank"]
    assert empty.words == ()


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(GraphtextError, match=r"pip install '\.\[stanza\]'"):
        StanzaAnnotator().resources()
