"""Each count is worked by hand, at two FLOPs for each multiply-add."""

import pytest
import torch
from torch import nn
from torch.nn import functional

from graphtext import ops
from graphtext.ops import conformance, dense
from graphtext.ops.gru import bigru, gru_cell
from graphtext.studies.bench.flops import count_flops

pytestmark = pytest.mark.usefixtures("no_grad")
GRAPH = conformance.multigraph(3, [1, 2, 1, 0], [0, 0, 0, 2], [0, 0, 2, 1])  # 3 distinct pairs


@pytest.fixture
def no_grad():
    with torch.no_grad():
        yield


def test_the_sparse_product():
    assert count_flops(lambda: ops.spmm(GRAPH.adjacency, torch.ones(3, 5))) == 2 * 4 * 5


def test_the_gated_message():
    inputs = torch.ones(3, 37), torch.ones(37), torch.ones(()), torch.ones(3)
    sums, scales = 2 * 3 * 3 * 37, 2 * 3 * 3
    assert count_flops(lambda: ops.gated_message(GRAPH, *inputs)) == sums + scales


def test_our_dense_product():
    assert count_flops(lambda: dense.matmul(torch.ones(2, 3), torch.ones(3, 5))) == 2 * 2 * 3 * 5


@pytest.mark.parametrize(("layer", "gates"), [(nn.LSTM, 4), (nn.GRU, 3)])
def test_recurrent_layers(layer, gates):
    both_ways = layer(6, 4, batch_first=True, bidirectional=True).eval()
    assert count_flops(lambda: both_ways(torch.ones(3, 5, 6))) == 2 * 15 * 2 * gates * 4 * (6 + 4)


def test_the_fused_gru_counts_as_torchs_does():
    texts = ops.Sparse(torch.tensor([0, 2, 5]), torch.arange(5), torch.ones(5), 5)
    layers, cell, h = [nn.GRU(6, 48), nn.GRU(6, 48)], nn.GRUCell(37, 37), torch.ones(5, 37)
    assert count_flops(lambda: bigru(layers, torch.ones(5, 6), texts)) == 2 * 5 * 2 * 3 * 48 * 54
    assert count_flops(lambda: gru_cell(cell, h, h)) == 2 * 5 * 3 * 37 * 74


def test_fused_attention():
    query, key = torch.ones(2, 3, 5, 8), torch.ones(2, 3, 7, 8)
    found = count_flops(lambda: functional.scaled_dot_product_attention(query, key, key))
    assert found == 2 * 2 * 3 * 5 * 7 * (8 + 8)


def test_torchs_fused_transformer_layer():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    linear, attention = 2 * 5 * (4 * 8 * 8 + 2 * 8 * 16), 2 * 5 * 5 * (8 + 8)
    assert count_flops(lambda: layer(torch.ones(1, 5, 8))) == linear + attention
