"""The gated message. Its kernels are compiled for each width, so that their inner loops unroll."""

import math
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from graphtext.ops.cpu.launch import kernel, launch
from graphtext.ops.sparse import Sparse


def gated_message(
    edges: Sparse, scales: Tensor, h: Tensor, alpha: Tensor, beta: Tensor
) -> tuple[Tensor, Tensor]:
    """The messages, and each edge's gate E_ij."""
    out, gates = torch.empty_like(h), torch.empty_like(scales)
    launch(_forward(h.shape[1]), edges, scales, h, alpha, beta[None], gates, out)
    return out, gates


def gated_message_backward(
    edges: Sparse,
    scales: Tensor,
    h: Tensor,
    alpha: Tensor,
    beta: Tensor,
    gates: Tensor,
    grad: Tensor,
) -> tuple[Tensor, ...]:
    """The gradients of scales, h, alpha and beta.

    An edge adds to the gradients of both its ends. A thread owns whole blocks, such as the texts
    of a batch, so it needs no atomics.
    """
    threads = torch.get_num_threads()
    d_scales, d_h = torch.empty_like(scales), torch.empty_like(h)
    d_alpha, d_beta = h.new_empty(threads, len(alpha)), h.new_empty(threads)
    tensors = scales, h, alpha, beta[None], gates, grad, d_scales, d_h, d_alpha, d_beta
    launch(_backward(h.shape[1]), edges, *tensors, cuts=edges.blocks)
    return d_scales, d_h, d_alpha.sum(dim=0), d_beta.sum()


@cache
def _forward(width: int) -> Any:
    @kernel
    def forward(  # type: ignore[no-untyped-def]
        shares, indptr, indices, scales, h, alpha, beta, gates, out
    ):
        zero, one = h.dtype.type(0), h.dtype.type(1)
        for thread in numba.prange(len(shares) - 1):
            for i in range(shares[thread], shares[thread + 1]):
                for e in range(indptr[i], indptr[i + 1]):
                    j, score, b = indices[e], zero, beta[0]
                    for k in range(width):
                        score += alpha[k] * h[i, k] * h[j, k] - b * abs(h[i, k] - h[j, k])
                    gates[e] = score
                for e in range(indptr[i], indptr[i + 1]):
                    gates[e] = one / (one + math.exp(-gates[e]))
                for k in range(width):
                    out[i, k] = zero
                for e in range(indptr[i], indptr[i + 1]):
                    j, weight = indices[e], scales[e] * gates[e]
                    for k in range(width):
                        out[i, k] += weight * h[j, k]

    return forward


@cache
def _backward(width: int) -> Any:
    @kernel
    def backward(  # type: ignore[no-untyped-def]
        shares, indptr, indices, scales, h, alpha, beta, gates, grad, d_scales, d_h, d_alpha, d_beta
    ):
        zero, one = h.dtype.type(0), h.dtype.type(1)
        for thread in numba.prange(len(shares) - 1):
            for i in range(shares[thread], shares[thread + 1]):
                for k in range(width):
                    d_h[i, k] = zero
            pulls, pushes = np.zeros(width, h.dtype), np.zeros(width, h.dtype)
            alpha_sum, beta_sum = np.zeros(width, h.dtype), 0.0
            for i in range(shares[thread], shares[thread + 1]):
                for e in range(indptr[i], indptr[i + 1]):
                    j, along, distance = indices[e], zero, zero
                    for k in range(width):
                        along += grad[i, k] * h[j, k]
                        distance += abs(h[i, k] - h[j, k])
                    d_scales[e] = gates[e] * along
                    beta_sum -= scales[e] * d_scales[e] * (one - gates[e]) * distance
                for e in range(indptr[i], indptr[i + 1]):
                    j, weight = indices[e], scales[e] * gates[e]
                    d_score = scales[e] * d_scales[e] * (one - gates[e])
                    step = d_score * beta[0]
                    for k in range(width):
                        target, source = h[i, k], h[j, k]
                        push = step if target > source else -step if target < source else zero
                        pulls[k] += d_score * source
                        pushes[k] += push
                        d_h[j, k] += weight * grad[i, k] + d_score * alpha[k] * target + push
                for k in range(width):
                    d_h[i, k] += alpha[k] * pulls[k] - pushes[k]
                    alpha_sum[k] += h[i, k] * pulls[k]
                    pulls[k] = pushes[k] = zero
            d_alpha[thread], d_beta[thread] = alpha_sum, beta_sum

    return backward
