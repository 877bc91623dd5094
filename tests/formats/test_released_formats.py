"""What a released version stored must open in every later one, so these files are never remade."""

import json
from pathlib import Path

import numpy as np
import pytest

from graphtext import Classifier
from graphtext.experiment import Results

FIRST = Path(__file__).with_name("1")
EXPECTED = json.loads((FIRST / "probabilities.json").read_text())


@pytest.mark.parametrize("name", ["default", "misl", "textgsl"])
def test_a_model_of_format_1_predicts_as_it_did(name):
    probabilities = Classifier.load(FIRST / name).predict_proba(EXPECTED["texts"])
    assert probabilities == pytest.approx(np.array(EXPECTED[name]), abs=1e-4)


def test_results_of_format_1_open_whole():
    stored = (FIRST / "results.json").read_text()
    assert Results.model_validate_json(stored).model_dump(mode="json") == json.loads(stored)
