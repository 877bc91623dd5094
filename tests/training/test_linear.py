import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge as StockRidge

from graphtext import Classifier, GraphtextError
from graphtext.nn.encoders.document_graph import DocumentGraph
from graphtext.training import Inputs
from graphtext.training.adaptation import Adaptation, label_shift
from graphtext.training.ridge import Ridge, with_ones
from graphtext.training.target import Target

import toy


@pytest.mark.parametrize("rows", [4, 12])
def test_ridge_equals_scikit_learns_with_each_row_left_out(rows):
    torch.manual_seed(0)
    x, y = torch.randn(rows, 6), torch.randn(rows, 2).double()
    padded, stock = np.c_[x.double(), np.ones(rows)], StockRidge(0.7, fit_intercept=False)
    ridge = Ridge(x)
    for row, error in enumerate(ridge.left_out_errors(y, 0.7)):
        stock.fit(np.delete(padded, row, 0), np.delete(y.numpy(), row, 0))
        assert (y[row] - error).numpy() == pytest.approx(stock.predict(padded[[row]])[0])


def test_self_training_equals_a_weighted_fit_on_all_the_rows_at_the_earlier_spread():
    torch.manual_seed(0)
    x, y = torch.randn(45, 6), torch.randn(45, 3).double()
    ones = with_ones(x)
    curvature, padded = ones[:5].T @ ones[:5] + 0.7 * torch.eye(7), ones.numpy()
    before = torch.linalg.solve(curvature, ones[:5].T @ y[:5])
    y[5:] = (2 * ones[5:] @ before).softmax(dim=1)
    after = Adaptation(Target("abc"), ones[5:], False, 2)(before, curvature, 1, y[:5]).numpy()
    expected = StockRidge(0.7, fit_intercept=False).fit(padded, y, [1] * 5 + [0.05] * 40).coef_.T
    spread = [(padded[5:] @ weights).var(axis=1).mean() for weights in (before.numpy(), expected)]
    assert after == pytest.approx(expected * (spread[0] / spread[1]) ** 0.5, abs=1e-6)


def test_the_head_is_a_ridge_fit_on_all_the_labels():
    plain = "solver={penalties: [0.7], names: [0], shift: false, self_training: 0}"
    texts, labels = zip(*((row.text, row.label) for row in toy.TRAIN), strict=True)
    predictor = Classifier(toy.DEFAULT, settings=[plain]).fit(texts, labels).predictor_
    inputs = Inputs(
        predictor.featuriser.builders, predictor.featuriser.annotate(texts), predictor.device
    )
    x = with_ones(inputs.vectors(predictor.model.tree, np.arange(30)))
    scores = StockRidge(0.7, fit_intercept=False).fit(x, np.eye(3).repeat(10, 0)).predict(x)
    logits = predictor.predict(texts).logits.numpy()
    assert logits / logits.max() == pytest.approx(scores / scores.max(), abs=1e-4)


def test_label_shift_by_hand():
    labelled = torch.tensor([[9.0, -9], [-9, 9]])
    assert label_shift(Target("ab"), labelled, labelled.repeat(9, 1)).tolist() == pytest.approx(
        [0, 0], abs=1e-6
    )
    shifted = label_shift(
        Target("ab"), labelled, labelled[[0] * 50]
    )  # shares of 75 and 25, against 50 and 50
    assert shifted.exp().tolist() == pytest.approx([1.5, 0.5])


def test_the_document_graph_pulls_a_text_towards_its_own_cluster():
    torch.manual_seed(0)
    centres = torch.eye(8)[:2].repeat_interleave(100, dim=0)
    layer = DocumentGraph(8, neighbours=10, own=(0.2, 1))
    layer.store(centres + 0.2 * torch.randn(200, 8))
    new, apart = centres + 0.2 * torch.randn(200, 8), (centres - centres.mean(dim=0)) * 2**0.5
    smoothed = (layer(new, None) * apart).sum(dim=1).mean()
    assert smoothed > (layer.alternatives()[1](new, None) * apart).sum(dim=1).mean() + 0.03


def test_the_estimate_is_no_better_than_chance_on_random_labels():
    texts, draws = (
        [row.text for row in toy.ROWS],
        np.random.default_rng(0).integers(2, size=(12, 120)),
    )
    cards = [Classifier(toy.DEFAULT, language="en").fit(texts, labels).card_ for labels in draws]
    assert np.mean([card.estimate.scores.accuracy for card in cards]) == pytest.approx(
        0.5, abs=0.04
    )


def test_a_tree_with_weights_is_refused():
    classifier = Classifier(
        toy.DEFAULT, settings=["model.branches.words.encoder=gcn", "model.encoder=null"]
    )
    with pytest.raises(GraphtextError, match="fits only the head"):
        classifier.fit(["tax", "loan"], ["a", "b"])
    classifier = Classifier(toy.RECIPE, settings=["model.encoder=document_graph"])
    with pytest.raises(GraphtextError, match="stores the corpus's vectors before training"):
        classifier.fit(["tax", "loan"] * 2, ["a", "b"] * 2)


def test_features_may_not_see_the_labels_that_are_cross_validated():
    classifier = Classifier(toy.DEFAULT, settings=["graphs.topics=predictive_embedding"])
    with pytest.raises(GraphtextError, match="false estimate"):
        classifier.fit(["tax", "loan"] * 2, ["a", "b"] * 2)
