"""Small random graphs, and the slow, obvious way to list a metapath's instances."""

from collections import defaultdict
from dataclasses import replace
from math import prod

import numpy as np
import pandas as pd
import torch

from mirlink.core.dwpc import DAMPING
from mirlink.core.graph import Graph
from mirlink.core.schema import IS_A
from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Network
from mirlink.loaders.datasets import example
from mirlink.loaders.vocabularies.attributes import annotate


def random_graph(relations, seed, size=5, density=0.45):
    random = np.random.default_rng(seed)
    kinds = {kind for relation in relations for kind in (relation.head, relation.tail)}
    ids = {kind: [f"{kind}{number}" for number in range(size)] for kind in kinds}
    edges = {}
    for relation in relations:
        linked = random.random((size, size)) < density
        linked[0, 1] = True
        if relation.head == relation.tail:
            linked = np.triu(linked, 1)
        rows = [(ids[relation.head][i], ids[relation.tail][j], []) for i, j in np.argwhere(linked)]
        edges[relation] = pd.DataFrame(rows, columns=["head", "tail", "pmids"])
    return Graph({kind: pd.DataFrame({"name": ids[kind]}, ids[kind]) for kind in kinds}, edges)


def studied_graph():
    """The example graph with all that `human` has: papers, a disease tree and node attributes.

    A quarter of the edges cite no paper, and the PMIDs of the others are below 900.
    """
    graph, random = example.generate().contribution.graph(), np.random.default_rng(0)
    edges = {
        relation: table.assign(
            pmids=[
                sorted({*random.integers(1, 900, papers).tolist()})
                for papers in random.integers(0, 4, len(table))
            ]
        )
        for relation, table in graph.edges.items()
    }
    diseases = graph.nodes["disease"].index
    edges[IS_A] = pd.DataFrame({"head": diseases[8:48], "tail": diseases[:40], "pmids": [[]] * 40})
    graph = annotate(replace(graph, edges=edges), None)
    mirnas = graph.nodes["mirna"]
    numbers = mirnas.index.str.extract(r"(\d+)$")[0].astype(int)
    bases = ["".join(random.choice([*"ACGU"], 11)) for _ in range(200)]
    # The example's planted modules are the numbers modulo 8, and each attribute keeps within one.
    graph.nodes["mirna"] = mirnas.assign(
        accession=[f"MI{n:07}" for n in numbers],
        sequence=[bases[n % 32] + bases[n] for n in numbers],
        family=[f"family{n % 24}" if n % 5 else "" for n in numbers],
        clusters=[f"cluster{n % 40} cluster{n % 16}" for n in numbers],
    )
    return graph


def whole_network(graph, task):
    return Network.of(graph, task, Links.of(graph, task), torch.device("cpu"))


class BruteForce:
    def __init__(self, graph):
        self.neighbours = defaultdict(list)
        for relation, edges in graph.edges.items():
            for head, tail in zip(edges["head"], edges["tail"], strict=True):
                self.neighbours[relation, head].append(tail)
                self.neighbours[relation, tail].append(head)

    def instances(self, metapath, start, end=None):
        paths = [(start,)]
        for relation in metapath.relations:
            paths = [
                (*path, node)
                for path in paths
                for node in self.neighbours[relation, path[-1]]
                if node not in path
            ]
        return [path for path in paths if end in (None, path[-1])]

    def dwpc(self, metapath, path):
        ends = [
            (r, path[hop + step]) for hop, r in enumerate(metapath.relations) for step in (0, 1)
        ]
        return prod(len(self.neighbours[end]) for end in ends) ** -DAMPING
