"""Label shift: the classes have other shares among the unlabelled texts than among the labels."""

import torch
from torch import Tensor

from graphtext.training.target import Target

PRIOR_TEXTS = 50
"""Texts' worth of no shift that are mixed in, since a few texts say little about shares."""


def log_share_ratios(target: Target, before: Tensor, logits: Tensor, rounds: int) -> Tensor:
    """Give offsets for unlabelled texts' logits, by EM (Saerens, Latinne and Decaestecker, 2002).

    `before` is the mean probability of each class on held-out labelled texts.
    """
    offsets = torch.zeros_like(before)
    for _ in range(rounds):
        counts = target.link(logits + offsets).sum(dim=0) + PRIOR_TEXTS * before
        offsets = (counts / counts.sum() / before).log()
    return offsets
