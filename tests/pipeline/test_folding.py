import numpy as np
import pytest
import torch

from graphtext import Pipeline
from graphtext.nn.gcn import GCN
from graphtext.pipeline.folding import fold
from graphtext.training import Inputs

import toy

DOCUMENTS = [toy.document(text) for text in ("tax levy for unseen novelties", "", "loan loan xyz")]
BRANCHES = "branches: {a: {encoder: gcn}, b: {}}, fusion: sum"
NESTED = f"{{graph: words, stem: projection, {BRANCHES}, readout: mean}}"


@pytest.mark.parametrize("setting", ["seeds=1", f"model.branches.nested={NESTED}"])
def test_a_folded_model_gives_the_same_logits_without_its_graphs(setting):
    pipeline = Pipeline(toy.recipe(setting, "solver.epochs=4"))
    pipeline.fit(toy.TRAIN, toy.VALIDATION)
    expected = Inputs(pipeline.builders, DOCUMENTS, pipeline.device).logits(
        pipeline.model, np.arange(3)
    )
    torch.testing.assert_close(pipeline.read(DOCUMENTS).logits, expected)
    assert not any(
        isinstance(each, GCN) for each in fold(pipeline.model, pipeline.builders)[0].modules()
    )


def test_a_layer_is_folded_only_if_it_says_that_it_can_be(monkeypatch):
    monkeypatch.setattr(GCN, "foldable", False)
    pipeline = Pipeline(toy.recipe())
    pipeline.prepare(toy.TRAIN, toy.VALIDATION)
    assert fold(pipeline.model, pipeline.builders)[1] == pipeline.builders


def test_fitting_again_forgets_the_folded_vectors():
    twice, once = (Pipeline(toy.recipe("solver.epochs=2")) for _ in range(2))
    for pipeline, seed in (twice, 1), (twice, 0), (once, 0):
        pipeline.fit(toy.TRAIN, toy.VALIDATION, seed=seed)
    assert np.array_equal(twice.probabilities(DOCUMENTS), once.probabilities(DOCUMENTS))
