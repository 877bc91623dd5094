import math

import numpy as np
import pytest
import scipy.sparse
import torch

import graphtext
from graphtext import Classifier, Corpus, GraphtextError, dgl, testing
from graphtext.graphs.corpus.heterograph import JoinedGraphs
from graphtext.graphs.corpus.tags import TagGraph
from graphtext.graphs.corpus.words import WordGraph
from graphtext.model.folding import FoldedModel
from graphtext.nn.readouts.pooling import MeanReadout

import toy

pytestmark = pytest.mark.dgl

TEXTS, LABELS = [row.text for row in toy.ROWS], [row.label for row in toy.ROWS]
JOINT = [
    "graphs.corpus={type: heterograph, nodes: [words, tags, entities], documents: true}",
    "model={branches: null, fusion: null, graph: corpus, encoder: relational, readout: tfidf}",
    "solver.epochs=30",
]


def batch_of(builder, text):
    corpus = ["tax credit", "tax credit", "loan bank", "loan bank tax"]
    builder.fit(Corpus([toy.document(each) for each in corpus], []))
    return builder.transform([toy.document(text)], torch.device("cpu")).batch(np.arange(1))


def weights(graph, edge_type):
    source, _, target = graph.to_canonical_etype(edge_type)
    ends = (
        each.tolist()
        for each in (*graph.edges(etype=edge_type), graph.edges[edge_type].data["weight"])
    )
    return {
        (graph.names[source][a], graph.names[target][b]): w for a, b, w in zip(*ends, strict=True)
    }


def test_words_tags_and_documents_are_one_graph_by_hand():
    builder = JoinedGraphs({"w": WordGraph(toy.Hashed()), "t": TagGraph()}, documents=True)
    batch = batch_of(builder, "tax novelties")
    graph = batch.graph
    assert graph.ntypes == ["document", "tag", "word"]
    assert graph.names["word"][:5] == ["bank", "credit", "loan", "tax", "novelties"]
    assert [graph.nodes[name].data["feat"].shape[1] for name in graph.ntypes] == [1, 3, 16]
    assert weights(graph, "word_tag")["credit", "T6"] == pytest.approx(math.log(2))
    assert ("credit", "T4") not in weights(graph, "word_tag")
    assert weights(graph, "document_word")["2", "loan"] == pytest.approx(1 + math.log(5 / 3))
    assert weights(graph, "word_document")["loan", "2"] == pytest.approx(1 + math.log(5 / 3))
    held = [batch.name_nodes()[node] for node in batch.membership.indices]
    assert sorted(held) == ["T3", "T9", "novelties", "tax"]
    assert torch.equal(batch.from_types(batch.by_type(batch.features)), batch.features)


class Initials(graphtext.CorpusGraph):
    node_type, edge_type = "initial", None

    def terms(self, documents):
        return [[word[0] for word in each.words] for each in documents]

    def embed(self, terms):
        return np.eye(128, dtype=np.float32)[list(map(ord, terms))]


@graphtext.register("builder", "spelling")
class Spelling(graphtext.Heterograph):
    def __init__(self, vectors: graphtext.Vectors):
        super().__init__([WordGraph(vectors), Initials()], [("initial", "starts", "word")])

    def connect(self, relation, documents):
        initials, words = (self.node_types[name].vocabulary for name in relation[::2])
        return scipy.sparse.csr_array([[float(w[0] == i) for w in words] for i in initials])


def test_a_plugins_own_types_conform_and_a_stock_layer_runs_on_them():
    testing.check(Spelling)
    batch = batch_of(builder := Spelling(toy.Hashed()), "tax")
    assert set(weights(batch.graph, "starts")) == {
        (w[0], w) for w in ("bank", "credit", "loan", "tax")
    }
    layer = dgl.nn.HeteroGraphConv(
        {name: dgl.nn.SAGEConv(builder.width, 5, "mean") for name in builder.edge_types}
    )
    out = batch.from_types(layer(batch.graph, batch.by_type(batch.features)))
    assert out.any(dim=1).tolist() == [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    "encoder", ["relational", "gat", "sage", "{type: gcn, keep: 0.9}", "gated"]
)
def test_misls_graphs_as_one_learn_fold_and_reload(encoder):
    classifier = Classifier(
        toy.RECIPE, settings=[*JOINT, f"model.encoder={encoder}", "solver.lr=0.02"]
    )
    classifier.fit(TEXTS[::2], LABELS[::2]).save("model")
    assert Classifier.load("model").score(TEXTS[1::2], LABELS[1::2]) > 0.75
    model, builders = classifier.predictor_.model, classifier.predictor_.featuriser.builders
    documents, cpu = [toy.document(text) for text in ("tax novelties", "")], torch.device("cpu")
    expected = graphtext.Inputs(builders, documents, cpu).logits(model, np.arange(2))
    torch.testing.assert_close(FoldedModel(model, builders, cpu)(documents)[0], expected)


def test_a_folded_readout_still_sees_the_node_types():
    @graphtext.register("readout", "words_alone")
    class WordsAlone(MeanReadout):
        def forward(self, x, batch):
            return super().forward(batch.from_types({"word": batch.by_type(x)["word"]}), batch)

    classifier = Classifier(toy.RECIPE, settings=[*JOINT, "model.readout=words_alone"])
    assert classifier.fit(TEXTS, LABELS).score(TEXTS, LABELS) > 0.75


def test_a_classifier_gives_its_graphs_as_one():
    classifier = Classifier(toy.RECIPE, settings=["solver.epochs=1"]).fit(TEXTS, LABELS)
    graph = classifier.graph(["tax levy", "unseen tax"])
    assert graph.ntypes == ["document", "entity", "tag", "word"]
    assert graph.names["word"] == ["levy", "tax", "unseen"]
    assert set(weights(graph, "word_pmi")) == {("levy", "tax"), ("tax", "levy")}
    assert {word for text, word in weights(graph, "has_word") if text == "unseen tax"} == {
        "unseen",
        "tax",
    }
    vectors = graph.nodes["document"].data["feat"].numpy()
    assert np.array_equal(vectors, classifier.transform(["tax levy", "unseen tax"]))


@pytest.mark.parametrize(
    ("nodes", "message"), [("[wrds]", "Did you mean 'words'"), ("[corpus]", "not a CorpusGraph")]
)
def test_a_node_type_must_be_a_corpus_graph(nodes, message):
    with pytest.raises(GraphtextError, match=message):
        toy.recipe(*JOINT, f"graphs.corpus.nodes={nodes}")
