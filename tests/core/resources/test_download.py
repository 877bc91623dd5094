import hashlib
from http.server import BaseHTTPRequestHandler

import pytest

from graphtext import GraphtextError
from graphtext.core.resources import spacy_pipelines
from graphtext.core.resources.cache import cache_folder, writable_path
from graphtext.core.resources.download import Download

BODY = b"hello\n"
SHA256 = hashlib.sha256(BODY).hexdigest()
BLOB = "git-blob:ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin


@pytest.fixture
def answering(serve):
    """The address of a file whose server gives each (status, body) in turn."""

    def start(*answers):
        pending = list(answers)

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = pending.pop(0)
                self.send_response(status)
                self.send_header("Content-Length", str(len(BODY)))
                self.end_headers()
                self.wfile.write(body)

        return serve(Handler) + "/file.txt"

    return start


@pytest.mark.parametrize("checksum", [SHA256, BLOB])
def test_a_file_is_downloaded_once(answering, checksum):
    download = Download(answering((200, BODY)), checksum)
    assert [download.fetch().read_bytes() for _ in range(2)] == [BODY, BODY]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [((404, BODY), "404"), ((200, BODY[:3]), "broke off"), ((200, b"HELLO\n"), "checksum")],
)
def test_a_bad_download_is_explained_and_leaves_nothing(answering, answer, cause):
    download = Download(answering(answer, (200, BODY)), SHA256)
    with pytest.raises(GraphtextError, match=cause) as caught:
        download.fetch()
    assert {path.suffix for path in (cache_folder() / "downloads").iterdir()} <= {".lock"}
    path = download.fetch()
    assert path.read_bytes() == BODY
    assert f"fetch {download.url} yourself and save it as {path}" in str(caught.value)


def test_a_cached_file_that_has_changed_is_downloaded_again(answering):
    download = Download(answering((200, BODY), (200, BODY)), SHA256)
    download.fetch().write_bytes(BODY[:3])
    assert download.fetch().read_bytes() == BODY


def test_a_wrong_file_that_was_saved_by_hand_is_not_used():
    writable_path(f"downloads/{SHA256[:12]}-file.txt").write_bytes(BODY[:3])
    with pytest.raises(GraphtextError, match="not the pinned file"):
        Download("no-host://file.txt", SHA256).fetch()


def test_a_pipeline_that_its_channel_lacks_is_explained(tmp_path, monkeypatch):
    (tmp_path / "channel/noarch").mkdir(parents=True)
    (tmp_path / "channel/noarch/repodata.json").write_text('{"packages": {}}')
    monkeypatch.setattr(spacy_pipelines, "CHANNEL", (tmp_path / "channel").as_uri())
    with pytest.raises(GraphtextError, match=r"(?s)no such pipeline.*spacy download xx_no_such_sm"):
        spacy_pipelines.pipeline_folder("xx_no_such_sm")
    assert {path.suffix for path in (cache_folder() / "spacy").iterdir()} <= {".lock"}
