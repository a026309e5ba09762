"""All that training needs, in one file, for a host with no database and no vocabularies."""

import json
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, Self

import pandas as pd

from mirlink.core import archive
from mirlink.core.graph import Graph
from mirlink.core.schema import RELATIONS

_MAPPINGS = {"ancestors", "similarity"}
"""Attributes that are a dict for each node, and are stored as JSON."""


@dataclass(frozen=True)
class Snapshot:
    graph: Graph
    sources: list[dict[str, Any]]
    """The `source`, `relation`, `pairs` and `version` of what the graph was loaded from."""

    def save(self, path: Path) -> None:
        facts = {"fingerprint": self.graph.fingerprint(), "sources": self.sources}
        with archive.writing(path, "snapshot", **facts) as file:
            for kind, nodes in self.graph.nodes.items():
                texts = {name: nodes[name].map(json.dumps) for name in _MAPPINGS & {*nodes}}
                file.writestr(f"nodes/{kind}.parquet", nodes.assign(**texts).to_parquet())
            for relation, edges in self.graph.edges.items():
                file.writestr(f"edges/{relation}.parquet", edges.to_parquet())

    @classmethod
    def load(cls, path: Path) -> Self:
        nodes, edges = {}, {}
        with archive.reading(path, "snapshot") as (file, manifest):
            for member in map(Path, file.namelist()):
                if member.suffix != ".parquet":
                    continue
                table = pd.read_parquet(BytesIO(file.read(member.as_posix())))
                if member.parent.name == "nodes":
                    parsed = {
                        name: [*map(json.loads, table[name])] for name in _MAPPINGS & {*table}
                    }
                    nodes[member.stem] = table.assign(**parsed)
                else:
                    pmids = [cited.tolist() for cited in table["pmids"]]
                    edges[RELATIONS[member.stem]] = table.assign(pmids=pmids)
        return cls(Graph(nodes, edges), manifest["sources"])
