import numpy as np
import pytest
import torch

from graphtext import Corpus
from graphtext.data.splits import Ratio
from graphtext.graphs.corpus.word_texts import WordsAndTexts
from graphtext.graphs.tokens.builder import Tokens
from graphtext.graphs.tokens.cooccurrence import Cooccurrence
from graphtext.nn.readouts.convolution import ConvolutionReadout
from graphtext.nn.readouts.pooling import UnitTfidfReadout

import toy

CPU = torch.device("cpu")


def batch_of(builder, corpus, text):
    builder.fit(Corpus([toy.document(each) for each in corpus], []))
    return builder.transform([toy.document(text)], CPU).batch(np.arange(1))


def test_textgcns_graph_and_convolutions_by_hand():
    batch = batch_of(WordsAndTexts(min_texts=1), ["tax levy", "loan"], "tax tax loan")
    pmi, idf = np.log(2), 1 + np.log(3 / 2)
    expected = np.zeros((5, 5))  # levy, loan, tax, and the two texts
    expected[0, 2], expected[3, [0, 2]], expected[4, 1] = pmi, idf, idf
    expected += expected.T
    assert batch.edges.adjacency.to_scipy().toarray() == pytest.approx(expected)
    x, scale = np.arange(5.0)[:, None] - 1, (1 + expected.sum(axis=1)) ** -0.5
    hidden = (scale[:, None] * (expected + np.eye(5)) * scale @ x).clip(min=0)
    text = (idf * scale[1] * hidden[1] + 2 * idf * scale[2] * hidden[2]) / (1 + 3 * idf) ** 0.5
    features = torch.tensor(x, dtype=torch.float32)
    assert ConvolutionReadout(1)(features, batch).item() == pytest.approx(text.item())
    assert UnitTfidfReadout(1)(features, batch).item() == pytest.approx(2 / 5**0.5)


def test_distinct_words_share_a_node():
    builder = Tokens(toy.Hashed(), {"near": Cooccurrence(2)}, distinct=True)
    batch = batch_of(builder, ["tax"], "tax levy tax loan")
    assert batch.edges.adjacency.to_scipy().toarray().tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]


def test_a_ratio_labels_that_share_and_scores_the_rest():
    parts = Ratio(0.5).partition(toy.ROWS, "inductive", 0)
    assert [len(rows) for rows in vars(parts).values()] == [54, 6, 0, 60]
