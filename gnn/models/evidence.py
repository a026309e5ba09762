"""The visible links, beside what popularity alone would lead one to expect."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from mirlink.gnn.data import Indices
from mirlink.gnn.links import adjacency
from mirlink.gnn.network import Network

_PSEUDO_LINKS = 0.3
"""Added to each head's degree, so that an unlinked head is not impossible."""
_FITTING_ROUNDS = 6
_LEAST_VARIANCE = 0.02


@dataclass(frozen=True)
class Evidence:
    network: Network

    @cached_property
    def odds(self) -> tuple[Tensor, Tensor]:
        """For heads and for tails: a pair's product is its odds in a random graph of these degrees.

        Nodes of one degree share their factor, so the fit is over the distinct degrees.
        """
        links = self.network.links
        (rows, of_head, heads), (columns, of_tail, tails) = (
            np.unique(degrees, return_inverse=True, return_counts=True)
            for degrees in (links.head_degrees + _PSEUDO_LINKS, links.tail_degrees + 0.0)
        )
        left, right = rows, columns / max(len(links), 1)
        for _ in range(_FITTING_ROUNDS):
            left = rows / (right / (1 + np.outer(left, right)) @ tails + 1e-6)
            right = columns / (left / (1 + np.outer(right, left)) @ heads)
        return self.network.tensor(left[of_head]), self.network.tensor(right[of_tail])

    @cached_property
    def credit(self) -> csr_array:
        """[links, papers]: each paper is worth 1, which the links that it reports share."""
        cited = self.network.links.citations
        _, paper, sizes = np.unique(cited.indices, return_inverse=True, return_counts=True)
        return csr_array((1 / sizes[paper], paper, cited.indptr), (cited.shape[0], len(sizes)))

    @cached_property
    def attention(self) -> NDArray[np.float64]:
        """[links]: a study of one miRNA counts for more than a place in a screen of fifty."""
        return np.where(self.network.links.papers > 0, self.credit.sum(axis=1), 1)

    @cached_property
    def focus(self) -> csr_array:
        """[heads, tails]: each link's attention, on a log scale."""
        links, weights = self.network.links, np.log1p(self.attention)
        return adjacency(links.heads, links.tails, links.shape, links.symmetric, weights)

    @cached_property
    def focus_totals(self) -> list[Tensor]:
        """For heads and for tails."""
        return [self.network.tensor(self.focus.sum(axis=axis)) for axis in (1, 0)]


@dataclass(frozen=True)
class Block:
    """Dense tables of [these tails, these heads]. One of the two is always a set of landmarks."""

    evidence: Evidence
    heads: Indices
    tails: Indices

    @cached_property
    def linked(self) -> Tensor:
        return self._cut(self.evidence.network.links.matrix)

    @cached_property
    def focus(self) -> Tensor:
        return self._cut(self.evidence.focus)

    @cached_property
    def expected(self) -> Tensor:
        """The chance of a link, from the two degrees alone."""
        of_heads, of_tails = self.evidence.odds
        odds = of_tails[self.tails, None] * of_heads[self.heads]
        return odds / (1 + odds)

    @cached_property
    def surprise(self) -> Tensor:
        """Pearson's residual: large for a link between obscure nodes, negative for a gap."""
        variance = self.expected * (1 - self.expected) + _LEAST_VARIANCE
        return (self.linked - self.expected) * variance.rsqrt()

    def _cut(self, matrix: csr_array) -> Tensor:
        return self.evidence.network.tensor(matrix[self.heads][:, self.tails].T.toarray(order="C"))


def compress(values: Tensor) -> Tensor:
    """Linear near 0 and a square root far from it: much like asinh, at a tenth of the cost."""
    return values * (1 + values.abs()).rsqrt()
