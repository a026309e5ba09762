"""One relation's edges by node position, with the papers that report them."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from mirlink.core import limits
from mirlink.core.graph import Graph
from mirlink.core.schema import Relation
from mirlink.gnn.graph.pyg import Indices, edge_ends
from mirlink.gnn.sparse import Sparse, pick, positions

Mask = NDArray[np.bool_]

_PMID_RANGE = 10**9


@dataclass(frozen=True)
class Links:
    """Links on any device. The methods that take or give NumPy arrays are for those on the CPU."""

    heads: Tensor
    tails: Tensor
    citations: Sparse
    """[links, PMIDs]: which papers report each link."""
    shape: tuple[int, int]
    """The numbers of head and tail nodes."""
    symmetric: bool = False
    """Whether heads and tails are of one type, so that a link joins them both ways."""

    @classmethod
    def of(cls, graph: Graph, relation: Relation) -> Self:
        pmids = graph.edges[relation]["pmids"]
        cited = torch.from_numpy(np.fromiter(chain.from_iterable(pmids), np.int64))
        starts = torch.tensor([0, *map(len, pmids)]).cumsum(0)
        citations = Sparse(starts, cited, torch.ones(len(cited)), _PMID_RANGE)
        heads, tails = map(torch.tensor, edge_ends(graph, relation))
        shape = len(graph.nodes[relation.head]), len(graph.nodes[relation.tail])
        return cls(heads, tails, citations, shape, relation.head == relation.tail)

    def to(self, device: torch.device) -> Self:
        if self.heads.device == device:
            return self
        heads, tails = self.heads.to(device), self.tails.to(device)
        return replace(self, heads=heads, tails=tails, citations=self.citations.to(device))

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, mask: Tensor | Mask) -> Self:
        kept = positions(mask if isinstance(mask, Tensor) else torch.tensor(mask))
        heads, tails = pick(self.heads, kept), pick(self.tails, kept)
        return replace(self, heads=heads, tails=tails, citations=self.citations.take(kept))

    def __add__(self, other: Self) -> Self:
        heads, tails = torch.cat([self.heads, other.heads]), torch.cat([self.tails, other.tails])
        citations = self.citations.above(other.citations)
        return replace(self, heads=heads, tails=tails, citations=citations)

    @cached_property
    def matrix(self) -> Sparse:
        """[heads, tails], 1 where linked."""
        return self.weighted(torch.ones_like(self.heads))

    @property
    def head_degrees(self) -> Tensor:
        return self.matrix.lengths

    @property
    def tail_degrees(self) -> Tensor:
        return self.matrix.column_lengths

    @cached_property
    def first_pmids(self) -> Tensor:
        """The date of each link, since PMIDs rise with time. It is 0 for a link with no paper."""
        cited = self.citations
        return pick(pad(cited.columns, (0, 1)), cited.starts[:-1]) * (cited.lengths > 0)

    def weighted(self, weights: Tensor) -> Sparse:
        """[heads, tails], with each link's weight. A link that is given both ways has the mean."""
        if not self.symmetric:
            return Sparse.of(self.heads, self.tails, weights.float(), self.shape)
        ends = torch.cat([self.heads, self.tails]), torch.cat([self.tails, self.heads])
        both = weights.float().repeat(2)
        summed, given = (Sparse.of(*ends, x, self.shape) for x in (both, torch.ones_like(both)))
        return summed.holding(summed.values / given.values)

    def as_of(self, pmid: int) -> Self:
        """Keep the links and papers from before this PMID. Undated links are part of the past."""
        if not len(self.citations.values):
            return self
        past = self[self.first_pmids < pmid]
        return replace(past, citations=past.citations.where(past.citations.columns < pmid))

    def among(self, heads: Mask, tails: Mask) -> Self:
        """Keep the links between these nodes, which are numbered anew as if no others existed."""
        kept = self[heads[self.heads.numpy()] & tails[self.tails.numpy()]]
        return replace(
            kept,
            heads=torch.tensor(heads.cumsum() - 1)[kept.heads],
            tails=torch.tensor(tails.cumsum() - 1)[kept.tails],
            shape=(int(heads.sum()), int(tails.sum())),
        )

    def contains(self, heads: Indices, tails: Indices) -> Mask:
        """Tell which of these pairs are linked."""
        return (self.matrix.at(torch.tensor(heads), torch.tensor(tails)) > 0).numpy()

    def columns(self, tails: Indices, heads: Indices | None = None) -> Mask:
        """[heads, these tails], true where linked. By default it has a row for every head."""
        linked = self.matrix.T.take(torch.tensor(tails))
        return (linked.dense(None if heads is None else torch.tensor(heads)) > 0).T.numpy()

    def is_full(self, tails: Indices) -> Mask:
        """Tell which of these tails are linked to every head."""
        return (self.tail_degrees >= self.shape[0] - self.symmetric).numpy()[tails]

    @cached_property
    def ranked_heads(self) -> Indices:
        """The heads that every tail is ranked among: all, unless the graph is very large."""
        return best_studied(self.head_degrees, limits.ranked_heads(*self.shape))


def best_studied(degrees: Tensor, count: int) -> Indices:
    """The positions of the highest degrees, in rising order of position."""
    return np.sort(np.argsort(-degrees.numpy(), kind="stable")[:count])
