import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from graphtext import GraphtextError
from graphtext.model.predictor import Predictor

import toy

AWKWARD = ["tax levy for unseen novelties", "", "the of a", "loan", "mentor " * 5000, 'a "b"\nc']


def fitted(*settings):
    return toy.train(toy.recipe(*settings))[0]


@pytest.mark.dgl
def test_a_text_gets_the_same_probabilities_alone_and_in_a_batch():
    predictor = fitted()
    together = toy.chances(predictor, AWKWARD)
    alone = np.concatenate([toy.chances(predictor, [text]) for text in AWKWARD])
    assert alone == pytest.approx(together, abs=1e-5)
    assert together.sum(axis=1) == pytest.approx(1)
    assert toy.chances(predictor, []).shape == (0, 3)


def test_labels_come_back_as_typed_and_a_blank_text_gets_none():
    texts = ["tax levy duty", " ", "loan grant fund", "course mentor coach"]
    assert fitted().predict(texts).labels == ["01", None, "NA", "[b]skills"]


def test_unseen_words_contribute_their_vectors():
    first, second = toy.chances(fitted(), ["abcde", "vwxyz"])
    assert first != pytest.approx(second, abs=1e-3)


def test_a_view_with_no_nodes_does_no_harm():
    predictor = fitted("graphs.entities.min_texts=1000")
    assert predictor.featuriser.builders["entities"].vocabulary == []
    assert predictor.predict(["tax levy duty"]).labels == ["01"]


def test_branches_over_one_graph_can_be_fused_before_the_readout():
    inner = "{deep: {graph: words, encoder: gcn}, raw: {graph: words}}"
    branch = f"{{branches: {inner}, fusion: sum, encoder: gcn, readout: tfidf}}"
    assert fitted(f"model.branches.both={branch}").predict(["tax levy duty"]).labels == ["01"]


def test_a_saved_model_predicts_the_same_in_a_new_process():
    predictor = fitted()
    predictor.save("model")
    assert {path.suffix for path in Path("model").iterdir()} == {".json", ".yaml", ".safetensors"}
    script = (
        f"import sys; sys.path.append({str(Path(toy.__file__).parent)!r}); import toy, graphtext;"
        f"print(graphtext.Classifier.load('model').predict_proba({AWKWARD!r}).tolist())"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", script]))
    assert np.array(loaded) == pytest.approx(toy.chances(predictor, AWKWARD), abs=1e-6)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "not a saved model"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"x"), "damaged"),
        (lambda folder: (folder / "recipe.yaml").write_text("seeds: 1"), "damaged"),
        (lambda folder: (folder / "graphs.safetensors").unlink(), "damaged"),
        (lambda folder: (folder / "model.json").write_text('{"format": 99}'), "newer graphtext"),
        (lambda _: Path("own.txt").write_text("tax 2 1\nloan 1 2"), "another version of own.txt"),
    ],
)
def test_a_model_that_cannot_be_trusted_does_not_load(tmp_path, damage, message):
    Path("own.txt").write_text("tax 1 2\nloan 2 1")
    fitted("text.vectors={type: file, path: own.txt}", "solver.epochs=1").save("model")
    damage(tmp_path / "model")
    with pytest.raises(GraphtextError, match=message):
        Predictor.load("model")
