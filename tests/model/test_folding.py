import numpy as np
import pytest
import torch

from graphtext.model.folding import FoldedModel
from graphtext.nn.encoders.gcn import GCN
from graphtext.training import Inputs

import toy

DOCUMENTS = [toy.document(text) for text in ("tax levy for unseen novelties", "", "loan loan xyz")]
BRANCHES = "branches: {a: {encoder: gcn}, b: {}}, fusion: sum"
NESTED = f"{{graph: words, stem: projection, {BRANCHES}, readout: mean}}"


def parts(*settings):
    predictor, _ = toy.train(toy.recipe(*settings, "solver.epochs=4"))
    return predictor.model, predictor.featuriser.builders, predictor.device


@pytest.mark.parametrize("setting", ["seeds=1", f"model.branches.nested={NESTED}"])
def test_a_folded_model_gives_the_same_logits_without_its_graphs(setting):
    model, builders, device = parts(setting)
    folded = FoldedModel(model, builders, device)
    expected = Inputs(builders, DOCUMENTS, device).logits(model, np.arange(3))
    torch.testing.assert_close(folded(DOCUMENTS)[0], expected)
    assert not any(isinstance(each, GCN) for each in folded.model.modules())


def test_a_layer_is_folded_only_if_it_says_that_it_can_be(monkeypatch):
    monkeypatch.setattr(GCN, "foldable", False)
    model, builders, device = parts()
    assert FoldedModel(model, builders, device).sources == builders
