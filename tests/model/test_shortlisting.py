import torch

from graphtext.model.shortlisting import cheapest_good


def test_the_cheaper_option_stays_unless_the_gain_is_clear():
    cheap, noise = torch.ones(100), torch.tensor([1.0, -1]).repeat(50)
    assert cheapest_good([cheap, cheap + noise - 0.02]) == 0
    assert cheapest_good([cheap, cheap + noise - 0.2]) == 1
    assert cheapest_good([cheap, cheap - 0.5, cheap + noise - 0.52]) == 1
