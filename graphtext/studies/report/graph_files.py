"""Write a text's graph for other tools: as GraphML, or in DGL's own format."""

import json
from pathlib import Path

import networkx
import torch

from graphtext.core.dgl import import_dgl
from graphtext.core.escaping import printable
from graphtext.model.inspection import TextGraph


def write_graphml(graph: TextGraph, path: Path) -> None:
    """Give nodes a `type` and a `label`, and edges a `type` and a `weight`."""
    network = networkx.MultiDiGraph()
    for node_type, nodes in graph.nodes.items():
        for number, name in enumerate(nodes.names):
            # XML has no place for control characters.
            network.add_node(f"{node_type} {number}", type=node_type, label=printable(name))
    for (source_type, edge_type, target_type), edges in graph.edges.items():
        rows = zip(*(each.tolist() for each in vars(edges).values()), strict=True)
        for number, (source, target, weight) in enumerate(rows):
            ends = f"{source_type} {source}", f"{target_type} {target}"
            network.add_edge(*ends, f"{edge_type} {number}", type=edge_type, weight=weight)
    networkx.write_graphml(network, path)


def write_dgl(graph: TextGraph, path: Path) -> None:
    """Save the heterograph, with the bytes of its nodes' names, in JSON, as the label `names`."""
    heterograph = graph.to_dgl()
    names = torch.tensor(list(json.dumps(heterograph.names).encode()))
    import_dgl().save_graphs(str(path), [heterograph], {"names": names})
