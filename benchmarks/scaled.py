"""Graphs many times the size of Zou's, in which every node has the degrees of one of Zou's."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.loaders.datasets import catalogue
from mirlink.loaders.downloads import DataFiles


def write(data: DataFiles, times: int, folder: Path) -> Iterator[tuple[str, Path]]:
    """A file for each relation. Each node has so many copies, and each edge joins the copies of
    its ends in a random matching."""
    graph, random = catalogue.read("zou", data, None).contribution.graph(), np.random.default_rng(0)
    for relation, edges in graph.edges.items():
        copies = np.tile(np.arange(times), (len(edges), 1))
        columns = {}
        for end, kind, copy in (
            ("head", relation.head, copies),
            ("tail", relation.tail, random.permuted(copies, axis=1)),
        ):
            original = graph.nodes[kind].index.get_indexer(edges[end])
            numbers = pd.Series((original[:, None] * times + copy).ravel())
            columns[kind] = f"scaled-{kind}-" + numbers.astype(str)
        path = folder / f"{relation}.csv"
        pd.DataFrame(columns).to_csv(path, index=False)
        yield relation.name, path
