import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphtext import dgl, ops
from graphtext.ops import reference

pytestmark = pytest.mark.dgl

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def random_matrix(rows, columns, density, seed=0):
    return ops.Sparse.from_scipy(scipy.sparse.random(rows, columns, density, random_state=seed))


def with_gradients(op, matrix, x, dtype, device="cpu"):
    values, x = (t.to(device, dtype).detach().requires_grad_() for t in (matrix.values, x))
    out = op(ops.Sparse(matrix.indptr.to(device), matrix.indices.to(device), values, len(x)), x)
    weights = torch.arange(out.numel()).reshape(out.shape).cos().to(device, dtype)
    results = out, *torch.autograd.grad(out, (values, x), weights)
    return [result.cpu().double() for result in results]


def test_the_dgl_under_test_is_the_one_asked_for():
    assert dgl.__version__.startswith(os.environ.get("EXPECTED_DGL", ("1.1", "2.1")))


def test_product_by_hand():
    matrix = ops.Sparse.from_scipy(np.array([[0, 2, 1], [0, 0, 0]]))
    x = torch.tensor([[1.0, 2], [3, 4], [5, 6]])
    assert ops.spmm(matrix, x).tolist() == [[11, 14], [0, 0]]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
@given(
    rows=st.integers(1, 40),
    columns=st.integers(1, 40),
    width=st.sampled_from([1, 3, 17, 64]),
    density=st.sampled_from([0, 0.05, 0.5, 1]),
)
def test_rectangular_products_match_dgl(device, rows, columns, width, density):
    matrix = random_matrix(rows, columns, density)
    x = torch.randn(width, columns, generator=torch.Generator().manual_seed(0)).T  # not contiguous
    expected = with_gradients(reference.spmm, matrix, x, torch.float64)
    actual = with_gradients(ops.spmm, matrix, x, torch.float32, device)
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=1e-4)


def test_gradients_follow_values_that_are_trained_in_place():
    matrix, x = ops.Sparse.from_scipy(np.array([[2, 3]])), torch.ones(2, 1, requires_grad=True)
    matrix.values.requires_grad_()
    for expected in ([2, 3], [20, 30]):
        assert torch.autograd.grad(ops.spmm(matrix, x), x)[0].ravel().tolist() == expected
        matrix.values.data *= 10


def test_the_wrong_number_of_rows_is_refused():
    with pytest.raises(ValueError, match=r"\[7, width\]"):
        ops.spmm(random_matrix(3, 7, 0.5), torch.ones(6, 2))


def test_ops_load_quietly_without_spacy_and_keep_the_thread_count():
    script = """
import sys, torch, numpy
torch.set_num_threads(1)
from graphtext import ops
from graphtext.ops import reference
ops.spmm(ops.Sparse.from_scipy(numpy.eye(2)), torch.ones(2, 2))
print(torch.get_num_threads(), "spacy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 False\n"
