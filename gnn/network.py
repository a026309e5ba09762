"""What a model may see: every relation, with only the visible links of the one it predicts."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, Self, TypeVar, cast

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from mirlink.core.graph import Graph
from mirlink.core.schema import Relation
from mirlink.gnn.links import Links

T = TypeVar("T")
EdgeType = tuple[str, str, str]


@dataclass(frozen=True)
class Hop:
    """A relation, walked from one of its ends."""

    relation: Relation
    start: str

    @property
    def end(self) -> str:
        return self.relation.other(self.start)

    @property
    def edge_type(self) -> EdgeType:
        """PyG's name for the messages that this hop gathers, from its end to its start."""
        return self.end, self.relation.type.lower(), self.start


@dataclass(frozen=True)
class Network:
    """Holds no link of the task but `links`, so a model cannot reach a held-out one."""

    task: Relation
    nodes: dict[str, pd.DataFrame]
    side: dict[Relation, Links]
    links: Links
    device: torch.device
    forward: bool = False
    """Whether the links to be found are later discoveries, rather than a random share."""
    leaked: Links | None = None
    """Only for measuring leakage: the links that similarities are built from instead."""
    _changed: frozenset[Relation] = frozenset()
    _lasting: dict[Any, Any] = field(default_factory=dict, repr=False)
    _passing: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls, graph: Graph, task: Relation, links: Links, device: torch.device, forward: bool = False
    ) -> Self:
        side = {relation: Links.of(graph, relation) for relation in graph.edges if relation != task}
        return cls(task, dict(graph.nodes), side, links, device, forward)

    def showing(self, links: Links, before: int | None = None) -> Self:
        """The same network with other links visible, and no side edge from PMID `before` on."""
        cut = {
            relation: edges[edges.first_pmids < before]
            for relation, edges in self.side.items()
            if before and edges.first_pmids.any()
        }
        return self.with_edges({**cut, self.task: links})

    def with_edges(self, edges: Mapping[Relation, Links]) -> Self:
        """The same network with other edges in these relations."""
        side = {relation: edges.get(relation, held) for relation, held in self.side.items()}
        links, changed = edges.get(self.task, self.links), self._changed.union(edges)
        return replace(self, side=side, links=links, _changed=changed, _passing={})

    @property
    def similarity_links(self) -> Links:
        return self.links if self.leaked is None else self.leaked

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {kind: len(nodes) for kind, nodes in self.nodes.items()}

    @cached_property
    def offsets(self) -> dict[str, int]:
        """Where each type's rows start when the nodes of all types are stacked."""
        return dict(zip(self.sizes, accumulate(self.sizes.values(), initial=0), strict=False))

    @cached_property
    def relations(self) -> list[Relation]:
        return sorted([*self.side, self.task])

    @cached_property
    def hops(self) -> list[Hop]:
        return [Hop(r, start) for r in self.relations for start in sorted({r.head, r.tail})]

    def remember(self, key: Hashable, compute: Callable[[], T], *relations: Relation) -> T:
        """What `compute` makes of these relations, kept for as long as they stay the same."""
        memo = (
            self._lasting
            if self._changed.isdisjoint(relations) and self.task not in relations
            else self._passing
        )
        if key not in memo:
            memo[key] = compute()
        return cast(T, memo[key])

    def matrix(self, hop: Hop) -> csr_array:
        """[start nodes, end nodes], 1 where joined."""
        matrix = self.side.get(hop.relation, self.links).matrix
        if hop.start == hop.relation.head:
            return matrix
        return self.remember(hop, lambda: matrix.T.tocsr(), hop.relation)

    def degrees(self, hop: Hop) -> NDArray[np.float32]:
        return np.diff(self.matrix(hop).indptr).astype(np.float32)

    def edge_index(self, hop: Hop) -> Tensor:
        """[2, edges]: the hop's end nodes over its start nodes, as PyG passes messages."""
        return self.remember(
            (hop, Tensor),
            lambda: self.tensor(np.stack(self.matrix(hop).nonzero()[::-1]).astype(np.int64)),
            hop.relation,
        )

    def edge_indices(self) -> dict[EdgeType, Tensor]:
        return {hop.edge_type: self.edge_index(hop) for hop in self.hops}

    def stacked_edges(self, hops: list[Hop]) -> list[Tensor]:
        """Each hop's `edge_index`, with the nodes of all types numbered as one stack."""
        starts = ([[self.offsets[hop.end]], [self.offsets[hop.start]]] for hop in hops)
        return [
            self.edge_index(h) + self.tensor(np.array(s)) for h, s in zip(hops, starts, strict=True)
        ]

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """The array on the device, with any floats in single precision."""
        dtype = torch.float32 if array.dtype.kind == "f" else None
        return torch.as_tensor(array, dtype=dtype, device=self.device)
