import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphtext.training.buckets import buckets


def test_buckets_by_hand():
    batches = buckets(np.arange(6), np.array([9, 1, 50, 2, 3, 4]), texts=3, tokens=18)
    assert [rows.tolist() for rows in batches] == [[1, 3, 4], [5, 0], [2]]


@given(st.lists(st.integers(0, 60)), st.integers(1, 9), st.integers(1, 100))
def test_each_row_is_in_one_batch_within_the_limits(lengths, texts, tokens):
    lengths = np.array(lengths, int)
    batches = list(buckets(np.arange(len(lengths)), lengths, texts, tokens))
    assert sorted(row for rows in batches for row in rows) == list(range(len(lengths)))
    for rows in batches:
        assert len(rows) <= texts
        assert len(rows) == 1 or len(rows) * lengths[rows].max() <= tokens
