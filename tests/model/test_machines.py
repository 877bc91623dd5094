"""A saved model on a machine without a network, a writable disk or DGL, and in a forked process."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from graphtext import Classifier

import toy

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS, LABELS = [row.text for row in toy.ROWS], [row.label for row in toy.ROWS]
WITHOUT_DGL = "import sys; sys.modules['dgl'] = None; import toy\n"


def run(script, **environment):
    paths = str(Path(toy.__file__).parent), os.environ.get("PYTHONPATH", "")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | environment
    return subprocess.check_output(
        [sys.executable, "-c", script], env=environment, text=True, timeout=200
    )


def test_a_model_pins_its_encoder_and_then_predicts_with_no_request_and_no_write():
    for reference in f"{MINILM}@main", MINILM:
        settings = [
            "model.branches.meaning={graph: sentences}",
            f"graphs.sentences.model={reference}",
        ]
        Classifier(toy.DEFAULT, settings=settings).fit(TEXTS[::5], LABELS[::5]).save("model")
        assert re.search(f"{MINILM}@[0-9a-f]{{40}}", Path("model/recipe.yaml").read_text())
    Path("t.txt").write_text("tax levy duty")
    Path("file").touch()
    script = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        print(event, arguments, flush=True)
        os._exit(1)
sys.addaudithook(refuse)
import toy
toy.invoke("predict", "model", "t.txt", "--out", "o.csv")
"""
    # Numba may then keep its kernels only under a path that cannot be a folder.
    numba = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": "file/x"}
    run(script, GRAPHTEXT_CACHE="file/cache", **numba)
    assert toy.table(Path("o.csv").read_text())[0]["predicted"] == "01"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_predicts_as_its_parent_did():
    Classifier(toy.RECIPE).fit(TEXTS, LABELS).save("model")
    script = """
import os, numpy, graphtext, toy
classifier, texts = graphtext.Classifier.load("model"), [row.text for row in toy.ROWS] * 20
before = classifier.predict_proba(texts)
if not os.fork():
    os._exit(int(not numpy.allclose(classifier.predict_proba(texts), before, atol=1e-5)))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run(script, OMP_NUM_THREADS="2") == "0\n"


def test_without_dgl_the_default_recipe_works_and_a_corpus_graph_names_the_python_to_use():
    toy.write(
        "t.csv", [("text", "label"), *((r.text, r.label * (n % 2)) for n, r in enumerate(toy.ROWS))]
    )
    released = Path(__file__).parents[1] / "formats/3/default"
    script = f"""
toy.invoke("train", "t.csv", "--out", "model", "--recipe", toy.DEFAULT)
toy.invoke("predict", "model", "t.csv", "--explain")
toy.invoke("predict", {str(released)!r}, "t.csv")
toy.invoke("review", "model", "t.csv")
toy.invoke("shares", "model", "t.csv")
toy.invoke("draw", "model", "tax levy", "--out", "graph.graphml")
toy.invoke("list", "all")
for command in "check", "run":
    print(toy.invoke(command, toy.RECIPE, status=1).stderr)
"""
    assert run(WITHOUT_DGL + script).count("DGL is built for Python 3.11 and 3.12") == 2


def test_listing_checking_and_refusing_load_no_heavy_library():
    Path("t.csv").write_text("text,label\na,x#y\n")
    script = """
import sys
from click.testing import CliRunner
from graphtext.app.cli import main
for command in "list", "list all", "check misl_ohsumed", "check default", "train t.csv --out m":
    assert CliRunner().invoke(main, command.split()).exit_code == command.startswith("train")
print({"spacy", "transformers", "dgl"} & set(sys.modules))
"""
    assert run(script) == "set()\n"
