import math

import numpy as np
import pytest
import torch

from graphtext import Corpus
from graphtext.graphs.corpus.entities import EntityGraph
from graphtext.graphs.corpus.tags import TagGraph
from graphtext.graphs.corpus.words import WordGraph
from graphtext.text.linkers import NameMatch

from toy import Given, Hashed, document

pytestmark = pytest.mark.dgl

TEXTS = ["tax credit", "the tax credit", "tax loan bank", "loan bank rare"]


def batch_of(builder, texts, corpus=TEXTS):
    builder.fit(Corpus([document(text) for text in corpus], labels=[]))
    graphs = builder.transform([document(text) for text in texts], torch.device("cpu"))
    return graphs.batch(np.arange(len(texts)))


def test_the_word_graph_leaves_out_stop_words_and_rare_words():
    builder = WordGraph(Hashed())
    batch = batch_of(builder, TEXTS[:1])
    assert builder.vocabulary == ["bank", "credit", "loan", "tax"]
    assert batch.graph.canonical_etypes == [("word", "pmi", "word")]
    weight = batch.graph.edata["weight"][batch.graph.edge_ids(0, 2)]
    assert weight.item() == pytest.approx(math.log(2 * 4 / (2 * 2)))
    assert batch.features.norm(dim=1).tolist() == pytest.approx([16**0.5] * 4)


def test_the_word_graph_can_keep_stop_words():
    batch_of(builder := WordGraph(Hashed(), min_texts=1, content_only=False), TEXTS[:1])
    assert "the" in builder.vocabulary


def test_tfidf_by_hand_with_an_unseen_word():
    batch = batch_of(WordGraph(Hashed()), ["tax tax credit unseen", "the"])
    tax, credit, unseen = (math.log(5 / (1 + texts)) + 1 for texts in (3, 2, 1))
    first, second = batch.membership.to_scipy().toarray()
    assert first[:5] == pytest.approx([0, credit, 0, 2 * tax, unseen])
    assert not first[5:].any()
    assert not second.any()
    assert batch.features[4].any()
    assert (batch.terms[4], batch.graph.in_degrees(4)) == (4, 0)


def test_a_word_without_a_vector_has_zero_features():
    batch = batch_of(WordGraph(Given({"tax": [1, 0], "loan": [0, 1]})), ["tax"])
    assert batch.features.numpy() == pytest.approx(np.array([[0, 0], [0, 0], [-1, 1], [1, -1]]))


def test_each_tag_has_its_own_dimension():
    builder = TagGraph()
    batch = batch_of(builder, ["tax"])
    assert builder.vocabulary == ["T3", "T4", "T6"]
    assert batch.features.argmax(dim=1).tolist() == [0, 1, 2]


def test_entities_join_their_nearest_by_positive_cosine():
    vectors = {"aaa": [1, 0], "bbb": [0.8, 0.6], "ccc": [0, 1], "ddd": [-1, -1]}
    edges = EntityGraph(NameMatch(), neighbours=1).connect([], np.float32(list(vectors.values())))
    expected = [[0, 0.8, 0, 0], [0.8, 0, 0.6, 0], [0, 0.6, 0, 0], [0, 0, 0, 0]]
    assert edges.toarray() == pytest.approx(np.array(expected))


def test_very_frequent_entities_are_ignored():
    linker = NameMatch(Given({"tax": [1, 0], "loan": [0, 1], "bank": [1, 1]}))
    builder = EntityGraph(linker, max_share=0.5)
    batch = batch_of(builder, ["tax"])
    assert builder.vocabulary == ["bank", "loan"]
    assert batch.membership.to_scipy().nnz == 0
