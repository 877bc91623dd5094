"""What a released version stored must open in every later one, so these files are never remade."""

import json
from pathlib import Path

import numpy as np
import pytest

from graphtext import Classifier, GraphtextError
from graphtext.experiment import Results

FIRST = Path(__file__).with_name("1")
EXPECTED = json.loads((FIRST / "probabilities.json").read_text())


@pytest.mark.parametrize("name", ["default", "misl", "textgsl"])
def test_a_model_of_format_1_predicts_as_it_did(name):
    probabilities = Classifier.load(FIRST / name).predict_proba(EXPECTED["texts"])
    assert probabilities == pytest.approx(np.array(EXPECTED[name]), abs=1e-4)


def test_results_of_format_1_open_whole():
    stored = (FIRST / "results.json").read_text()
    opened = Results.model_validate_json(stored).model_dump(mode="json", exclude_unset=True)
    assert opened == json.loads(stored)


def test_a_model_of_format_1_can_be_explained_and_saved_again_but_promises_no_accuracy():
    classifier = Classifier.load(FIRST / "default")
    (explanation,) = classifier.explain(["tax levy of the firm"])
    assert (explanation.words[0].word in ("tax", "levy"), explanation.examples) == (True, [])
    classifier.save("again")
    assert Classifier.load("again").predict_proba(EXPECTED["texts"]) == pytest.approx(
        np.array(EXPECTED["default"]), abs=1e-4
    )
    with pytest.raises(GraphtextError, match="Train it again"):
        classifier.needs_review(["tax"])
