"""The edges that a model predicts, by node position."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from mirlink.core import limits
from mirlink.core.graph import Graph
from mirlink.core.schema import Relation
from mirlink.gnn.graph.pyg import Indices, edge_ends

_PMID_RANGE = 10**9


@dataclass(frozen=True)
class Links:
    heads: Indices
    tails: Indices
    citations: csr_array
    """[links, PMIDs]: which papers report each link."""
    shape: tuple[int, int]
    """The numbers of head and tail nodes."""
    symmetric: bool = False
    """Whether heads and tails are of one type, so that a link joins them both ways."""

    @classmethod
    def of(cls, graph: Graph, task: Relation) -> Self:
        pmids = graph.edges[task]["pmids"]
        cited = np.fromiter(chain.from_iterable(pmids), np.int64)
        starts = np.r_[0, np.cumsum([len(papers) for papers in pmids])]
        citations = csr_array((np.ones(len(cited)), cited, starts), (len(pmids), _PMID_RANGE))
        shape = len(graph.nodes[task.head]), len(graph.nodes[task.tail])
        return cls(*edge_ends(graph, task), citations, shape, task.head == task.tail)

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, which: NDArray[Any]) -> Self:
        """The links at these positions, or where this mask is true."""
        heads, tails = self.heads[which], self.tails[which]
        return replace(self, heads=heads, tails=tails, citations=self.citations[which])

    def __add__(self, other: Self) -> Self:
        heads, tails = np.r_[self.heads, other.heads], np.r_[self.tails, other.tails]
        citations = vstack([self.citations, other.citations], format="csr")
        return replace(self, heads=heads, tails=tails, citations=citations)

    @cached_property
    def matrix(self) -> csr_array:
        """[heads, tails], 1 where linked."""
        return adjacency(self.heads, self.tails, self.shape, self.symmetric)

    @cached_property
    def head_degrees(self) -> Indices:
        return np.diff(self.matrix.indptr).astype(np.int64)

    @cached_property
    def tail_degrees(self) -> Indices:
        return np.bincount(self.matrix.indices, minlength=self.shape[1])

    @cached_property
    def papers(self) -> Indices:
        return np.diff(self.citations.indptr).astype(np.int64)

    @cached_property
    def first_pmids(self) -> Indices:
        """PMIDs rise with time, so this dates each link; 0 where no paper is cited."""
        firsts = np.r_[self.citations.indices, 0][self.citations.indptr[:-1]]
        return np.where(self.papers > 0, firsts, 0)

    def as_of(self, pmid: int) -> Self:
        """The links, and their papers, that were published before this PMID."""
        earlier = self[(self.first_pmids > 0) & (self.first_pmids < pmid)]
        kept = earlier.citations[:, :pmid]
        citations = csr_array((kept.data, kept.indices, kept.indptr), earlier.citations.shape)
        return replace(earlier, citations=citations)

    def contains(self, heads: Indices, tails: Indices) -> NDArray[np.bool_]:
        return np.asarray(self.matrix[heads, tails]) > 0 if len(heads) else np.zeros(0, bool)

    def is_full(self, tails: Indices) -> NDArray[np.bool_]:
        """Which of these tails are linked to every head."""
        return np.asarray(self.tail_degrees[tails] >= self.shape[0] - self.symmetric)

    @cached_property
    def ranked_heads(self) -> Indices:
        """The heads that every tail is ranked among: all, unless the graph is very large."""
        return best_studied(self.head_degrees, limits.ranked_heads(*self.shape))

    def columns(self, tails: Indices, heads: Indices | None = None) -> NDArray[np.bool_]:
        """[heads, these tails], true where linked."""
        matrix = self.matrix if heads is None else self.matrix[heads]
        return np.asarray(matrix[:, tails].toarray() > 0)


def best_studied(degrees: Indices, count: int) -> Indices:
    """The positions of the highest degrees, in rising order of position."""
    return np.sort(np.argsort(-degrees, kind="stable")[:count])


def adjacency(
    heads: Indices, tails: Indices, shape: tuple[int, int], symmetric: bool = False
) -> csr_array:
    matrix = csr_array((np.ones(len(heads), np.float32), (heads, tails)), shape)
    return matrix.maximum(matrix.T).tocsr() if symmetric else matrix
