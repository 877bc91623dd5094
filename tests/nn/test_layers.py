import numpy as np
import pytest
import torch

from graphtext import Batch, dgl, ops
from graphtext.core.registry import registry
from graphtext.nn.encoders.gcn import GCN
from graphtext.nn.propagation import propagation
from graphtext.nn.readouts.pooling import TfidfReadout

pytestmark = pytest.mark.dgl


def batch_of(adjacency=((0,),), membership=((1,),), terms=None):
    sparse = [ops.Sparse.from_scipy(np.array(matrix)) for matrix in (adjacency, membership)]
    edges = ops.Multigraph(sparse[0], torch.zeros_like(sparse[0].indices), 1)
    return Batch(None, edges, None, terms, sparse[1], list)


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        (0.0, [[1 / 4, 3 / 4, 0], [3 / 4, 1 / 4, 0], [0, 0, 1]]),
        (0.5, [[5 / 8, 3 / 8, 0], [3 / 8, 5 / 8, 0], [0, 0, 1]]),
    ],
)
def test_propagation_by_hand(keep, expected):
    adjacency = batch_of([[0, 3, 0], [3, 0, 0], [0, 0, 0]]).edges.adjacency
    assert propagation(adjacency, keep).to_scipy().toarray() == pytest.approx(np.array(expected))


def test_the_plain_gcn_equals_dgls_graphconv():
    torch.manual_seed(0)
    weights = torch.rand(9, 9).triu(1) * (torch.rand(9, 9) < 0.4)
    weights, x, gcn = weights + weights.T, torch.randn(9, 5), GCN(5, 9, width=7)
    torch.nn.init.normal_(gcn.biases)
    looped = weights + torch.eye(9)
    edges = looped.nonzero(as_tuple=True)
    graph = dgl.graph(edges)
    normalised, expected = dgl.nn.EdgeWeightNorm("both")(graph, looped[edges]), x
    for linear, bias, activation in zip(gcn.linears, gcn.biases, (torch.relu, None), strict=True):
        layer = dgl.nn.GraphConv(*linear.weight.T.shape, norm="none", activation=activation)
        layer.load_state_dict({"weight": linear.weight.T, "bias": bias})
        expected = layer(graph, expected, edge_weight=normalised)
    torch.testing.assert_close(gcn(x, batch_of(weights.numpy())), expected)


def test_only_terms_of_the_vocabulary_learn_a_vector():
    gcn = GCN(2, vocabulary_size=2, width=1, layers=1, learned=10)
    gcn(torch.ones(3, 2), batch_of(np.zeros((3, 3)), terms=torch.arange(3))).sum().backward()
    assert gcn.offsets.grad.ravel().tolist() == [10, 10, 0]


def test_tfidf_readout_by_hand():
    batch = batch_of(membership=[[3, 2], [0, 0]])
    pooled = TfidfReadout(2, length=0.5)(torch.tensor([[1.0, 0], [0, 2]]), batch)
    torch.testing.assert_close(pooled, torch.tensor([[0.3, 0.4], [0, 0]]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [("concat", [1, 2, 5, 10]), ("sum", [6, 12]), ("average", [3, 6]), ("weighted", [2, 4])],
)
def test_fusions_by_hand(name, expected):
    fusion = registry("fusion").get(name)([2, 2])
    if name == "weighted":
        fusion.load_state_dict({"scores": torch.tensor([3.0, 1]).log()})
    fused = fusion([torch.tensor([[1.0, 2]]), torch.tensor([[5.0, 10]])], None)
    assert fused[0].tolist() == pytest.approx(expected)
    assert fusion.width == len(expected)


@pytest.mark.parametrize("name", ["sum", "average", "weighted"])
def test_views_of_unequal_width_can_be_fused(name):
    fusion = registry("fusion").get(name)([2, 5])
    assert fusion([torch.ones(3, 2), torch.ones(3, 5)], None).shape == (3, 5)
