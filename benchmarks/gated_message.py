"""The fused CPU message against formulations in dgl.ops, forward and backward, on Ohsumed.

python benchmarks/gated_message.py
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from record import record
from timing import interleaved
from torch import Tensor

from graphtext import Corpus, Pipeline, ops
from graphtext._dgl import dgl
from graphtext.ops import stock
from graphtext.recipe import FULL, Cookbook
from graphtext.training.buckets import buckets

TEXTS = 1024  # one pool of the sampler's


def real_batches() -> tuple[list[ops.Multigraph], int]:
    """The graphs of batches as training draws them, and the model's width."""
    recipe = Cookbook("textgsl_ohsumed", ["graphs.tokens.lsa=0"]).resolve()[FULL]
    assert recipe.data
    assert recipe.model.stem
    examples, pipeline = recipe.data.dataset.build().examples(), Pipeline(recipe)
    chosen = np.random.default_rng(0).choice(len(examples), TEXTS, replace=False)
    documents = pipeline.annotate([examples[row].text for row in chosen])
    builder, solver = pipeline.builders["tokens"], recipe.solver.options
    builder.fit(Corpus(documents, []))
    graphs = builder.transform(documents, torch.device("cpu"))
    rows = buckets(np.arange(TEXTS), graphs.lengths, solver["batch_size"], solver["batch_tokens"])
    return [graphs.batch(each).edges for each in rows], recipe.model.stem.options["width"]


class InDGL:
    """Formulations of the op. Their graphs are built once, outside the timing, as ours is."""

    def __init__(self, graph: ops.Multigraph) -> None:
        pairs = torch.stack([graph.adjacency.indices, graph.adjacency.row_indices])
        build = partial(dgl.graph, num_nodes=graph.adjacency.rows)
        self.shares = (graph.types == torch.arange(graph.type_count)[:, None]) / graph.degrees
        self.merged = build(tuple(pairs))
        self.typed = [build(tuple(pairs[:, graph.types == t])) for t in range(graph.type_count)]
        distinct, places = pairs.flip(0).unique(dim=1, return_inverse=True)
        self.distinct = build(tuple(distinct.flip(0)))
        summed = torch.zeros(graph.type_count, distinct.shape[1])
        self.distinct_shares = summed.index_add(1, places, self.shares)

    def each_type(self, h: Tensor, alpha: Tensor, beta: Tensor, gamma: Tensor) -> Tensor:
        means = [dgl.ops.u_mul_e_mean(g, h, _gates(g, h, alpha, beta)) for g in self.typed]
        return sum(scale * mean for scale, mean in zip(gamma, means, strict=True))

    def one_graph(self, h: Tensor, alpha: Tensor, beta: Tensor, gamma: Tensor) -> Tensor:
        weights = _gates(self.merged, h, alpha, beta) * (gamma @ self.shares)[:, None]
        return dgl.ops.u_mul_e_sum(self.merged, h, weights)

    def distinct_pairs(self, h: Tensor, alpha: Tensor, beta: Tensor, gamma: Tensor) -> Tensor:
        """A pair that several types join is scored once."""
        weights = _gates(self.distinct, h, alpha, beta) * (gamma @ self.distinct_shares)[:, None]
        return dgl.ops.u_mul_e_sum(self.distinct, h, weights)


def _gates(graph: Any, h: Tensor, alpha: Tensor, beta: Tensor) -> Tensor:
    distance = dgl.ops.u_sub_v(graph, h, h).abs().mean(dim=1, keepdim=True)
    return torch.sigmoid(dgl.ops.u_dot_v(graph, h, h * alpha) - beta * distance)


def main() -> None:
    graphs, width = real_batches()
    torch.manual_seed(0)
    gate = [torch.full((width,), width**-0.5), torch.ones(()), torch.rand(graphs[0].type_count)]
    inputs = [[torch.randn(graph.adjacency.rows, width).tanh(), *gate] for graph in graphs]
    inputs = [[tensor.requires_grad_() for tensor in each] for each in inputs]
    in_dgl = [InDGL(graph) for graph in graphs]
    contestants = {
        "fused": [partial(ops.gated_message, graph) for graph in graphs],
        "torch": [partial(stock.gated_message, graph) for graph in graphs],
        **{
            f"dgl_{name}": [getattr(each, name) for each in in_dgl]
            for name in ("each_type", "one_graph", "distinct_pairs")
        },
    }

    def sweep(calls: list[Callable[..., Tensor]]) -> None:
        for call, tensors in zip(calls, inputs, strict=True):
            torch.autograd.grad(call(*tensors), tensors, tensors[0].detach())

    for calls in contestants.values():
        torch.testing.assert_close(calls[0](*inputs[0]), contestants["fused"][0](*inputs[0]))
    totals = interleaved({name: partial(sweep, calls) for name, calls in contestants.items()})
    best = min(total for name, total in totals.items() if name.startswith("dgl"))
    figures = {
        "batches": len(graphs),
        "mean_nodes": round(np.mean([graph.adjacency.rows for graph in graphs])),
        "mean_edges": round(np.mean([len(graph.types) for graph in graphs])),
        "width": width,
        "ms_per_batch": {name: round(total / len(graphs), 2) for name, total in totals.items()},
        "speed_up_over_dgl": round(best / totals["fused"], 1),
    }
    record("kernels", "gated_message", figures)
    print(figures)


if __name__ == "__main__":
    main()
