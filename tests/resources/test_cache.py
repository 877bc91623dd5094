import subprocess
import sys

import pytest

from graphtext import GraphtextError
from graphtext.resources.cache import cache_folder, cached
from graphtext.resources.files import in_data_folder
from graphtext.resources.memo import cached_by_text


def lengths(texts, computed, settings="a", fail_on=None):
    def compute(missing):
        for text in missing:
            if text == fail_on:
                raise KeyboardInterrupt
            computed.append(text)
            yield len(text)

    return list(cached_by_text(texts, compute, settings=settings, description="Counting", chunk=2))


def test_each_text_is_computed_once_for_each_setting():
    computed = []
    assert lengths(["a", "bb", "a", ""], computed) == [1, 2, 1, 0]
    assert lengths(["", "ccc", "bb"], computed) == [0, 3, 2]
    assert lengths(["a"], computed, settings="b") == [1]
    assert computed == ["a", "bb", "", "ccc", "a"]


def test_an_interruption_keeps_the_finished_chunks():
    computed = []
    with pytest.raises(KeyboardInterrupt):
        lengths(["a", "b", "c"], computed, fail_on="c")
    lengths(["a", "b", "c"], computed)
    assert computed == ["a", "b", "c"]


def test_a_damaged_cache_file_is_named():
    lengths(["a"], [])
    next(cache_folder().rglob("*.sqlite")).write_bytes(b"damaged" * 100)
    with pytest.raises(GraphtextError, match=r"\.sqlite cannot be used.*safe to delete"):
        lengths(["a"], [])


def test_a_failed_write_leaves_no_entry():
    def fail(path):
        path.write_text("half")
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        cached("entry", fail)
    assert {path.name for path in cache_folder().iterdir()} <= {"entry.lock"}
    assert cached("entry", lambda path: path.write_text("whole")).read_text() == "whole"


def test_processes_share_the_cache():
    script = """
import time
from graphtext.resources.cache import cached
from graphtext.resources.memo import cached_by_text
def make(path):
    print("made")
    time.sleep(0.5)
    path.write_text("whole")
assert cached("entry", make).read_text() == "whole"
texts = [str(n) for n in range(300)]
assert list(cached_by_text(texts, list, settings=0, description="", chunk=5)) == texts
"""
    command = [sys.executable, "-c", script]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert "".join(process.communicate()[0] for process in processes) == "made\n"
    assert [process.returncode for process in processes] == [0, 0, 0]


def test_a_mistyped_data_folder_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("GRAPHTEXT_DATA", "nowhere")
    with pytest.raises(GraphtextError, match="nowhere, which is not a folder"):
        in_data_folder("mr.jsonl.gz")
