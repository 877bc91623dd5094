import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphtext.graphs import pmi
from graphtext.graphs.pmi import positive_pmi


def test_by_hand():
    # Five windows: 01, 12, 01, 3, 23. PMI(1, 2) = log(5 / 6) is negative, so it is dropped.
    matrix = positive_pmi([[0, 1, 2], [0, 1], [3], [], [2, 3]], size=4, window=2).toarray()
    a, b = math.log(2 * 5 / (2 * 3)), math.log(1 * 5 / (2 * 2))
    assert matrix == pytest.approx(
        np.array([[0, a, 0, 0], [a, 0, 0, 0], [0, 0, 0, b], [0, 0, b, 0]])
    )


@given(st.lists(st.lists(st.integers(0, 5), max_size=9), max_size=6), st.integers(1, 5))
def test_chunked_counting_equals_the_definition(monkeypatch, sequences, window):
    monkeypatch.setattr(pmi, "_CHUNK", 4)
    windows = [
        set(s[i : i + window]) for s in sequences if s for i in range(max(1, len(s) - window + 1))
    ]
    expected = np.zeros((6, 6))
    for i, j in permutations(range(6), 2):
        both, first, second = (sum(terms <= w for w in windows) for terms in ({i, j}, {i}, {j}))
        if both:
            expected[i, j] = max(0, math.log(both * len(windows) / (first * second)))
    assert positive_pmi(sequences, 6, window).toarray() == pytest.approx(expected)
