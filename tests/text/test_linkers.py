import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs

import pytest

from graphtext import GraphtextError
from graphtext.text.linkers import Mentions, NameMatch
from graphtext.text.tagme import Tagme

from toy import Given, document

NAMES = ["new york", "new york times", "york", "times", "art", "the", "u s", "mercury", "x"]
ENTITIES = Given({name: [row, 1] for row, name in enumerate(NAMES)})


def test_name_match_takes_the_longest_whole_words():
    text = "the New York Times party , x in U.S. York"
    assert NameMatch(ENTITIES).link([document(text), document("")]) == [
        ["new york times", "u s", "york"],
        [],
    ]


def test_mentions_average_their_words_and_go_when_a_word_does():
    linker = Mentions(Given({"tax": [1, 0], "credit": [0, 3]}))
    whole = document("tax credit plan", mentions=["tax credit", "plan"])
    assert linker.link([whole, whole.keep([True, False, True])]) == [
        ["tax credit", "plan"],
        ["plan"],
    ]
    assert linker.embed(["tax credit"]).tolist() == [[0.5, 1.5]]


@pytest.fixture
def tagme(serve, monkeypatch):
    """A linker, and the forms received by a server that answers as TAGME's /tag does."""
    forms, statuses = [], []
    pages = {
        "NYC": {"title": "New York", "rho": 0.4},
        "Mercury": {"title": "Mercury (planet)", "rho": "0.3"},
        "art": {"title": "Art", "rho": 0.02},
        "Zürich": {"title": "Zürich", "rho": 0.9},
        "untitled": {"rho": 0.9},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            forms.append(form)
            text = form["text"][0]
            annotations = [
                {"spot": spot, "start": start, "end": start + len(spot), "id": 1, **page}
                for spot, page in pages.items()
                if (start := text.find(spot)) >= 0
            ]
            usual = 200 if form["gcube-token"] == ["secret"] else 401
            self.send_response(statuses.pop() if statuses else usual)
            self.end_headers()
            self.wfile.write(json.dumps({"annotations": annotations, "lang": "en"}).encode())

    monkeypatch.setenv("TAGME_TOKEN", "secret")
    return Tagme(ENTITIES, url=serve(Handler) + "/tagme/tag"), forms, statuses


def test_tagme_links_confident_pages_and_sends_each_text_once(tagme):
    linker, forms, _ = tagme
    whole = document("NYC art Mercury & Zürich untitled")
    assert linker.link([whole, document(" ")]) == [["new york", "mercury"], []]
    assert linker.link([whole.keep([False] + [True] * 5)]) == [["mercury"]]
    assert forms == [{"text": [whole.text], "lang": ["en"], "gcube-token": ["secret"]}]


def test_tagme_retries_a_busy_server(tagme):
    linker, _, statuses = tagme
    statuses.append(503)
    assert linker.link([document("NYC")]) == [["new york"]]


def test_tagme_sends_nothing_without_a_token(tagme, monkeypatch):
    linker, forms, _ = tagme
    monkeypatch.delenv("TAGME_TOKEN")
    with pytest.raises(GraphtextError, match="TAGME_TOKEN"):
        linker.link([document("NYC")])
    assert forms == []


def test_a_refusal_is_explained_without_the_token_and_is_not_cached(tagme, monkeypatch):
    linker, _, _ = tagme
    monkeypatch.setenv("TAGME_TOKEN", "expired")
    with pytest.raises(GraphtextError, match="status 401") as caught:
        linker.link([document("NYC")])
    assert "expired" not in str(caught.value)
    monkeypatch.setenv("TAGME_TOKEN", "secret")
    assert linker.link([document("NYC")]) == [["new york"]]
