"""The visible links, beside what popularity alone would lead one to expect."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import torch
from torch import Tensor

from mirlink.gnn.graph.network import Network
from mirlink.gnn.sparse import Sparse, pick

_PSEUDO_LINKS = 0.3
"""Added to each head's degree, so that an unlinked head is not impossible."""
_FITTING_ROUNDS = 6
_LEAST_VARIANCE = 0.02
_RECENT_SHARES = (0.1, 0.3)


@dataclass(frozen=True)
class Evidence:
    network: Network

    @cached_property
    def odds(self) -> tuple[Tensor, Tensor]:
        """For heads and for tails: a pair's product is its odds in a random graph of these degrees.

        Nodes of one degree share their factor, so the fit is over the distinct degrees.
        """
        links = self.network.visible
        (rows, of_head, heads), (columns, of_tail, tails) = (
            torch.unique(degrees, return_inverse=True, return_counts=True)
            for degrees in (
                links.head_degrees.double() + _PSEUDO_LINKS,
                links.tail_degrees.double(),
            )
        )
        left, right = rows, columns / max(len(links.heads), 1)
        for _ in range(_FITTING_ROUNDS):
            left = rows / (right / (1 + left.outer(right)) @ tails.double() + 1e-6)
            right = columns / (left / (1 + right.outer(left)) @ heads.double())
        return pick(left, of_head).float(), pick(right, of_tail).float()

    @cached_property
    def credit(self) -> Sparse:
        """[links, papers]: each paper is worth 1, which the links that it reports share."""
        cited = self.network.visible.citations
        _, paper, sizes = torch.unique(cited.columns, return_inverse=True, return_counts=True)
        return Sparse(cited.starts, paper, 1 / pick(sizes, paper), len(sizes))

    @cached_property
    def attention(self) -> Tensor:
        """[links]: a study of one miRNA counts for more than a place in a screen of fifty."""
        return self.credit.sums().masked_fill_(self.credit.lengths == 0, 1)

    @cached_property
    def recent(self) -> list[Tensor | float]:
        """The PMIDs from which on a citation is among the latest tenth, and three tenths."""
        cited = self.network.visible.citations.columns
        places = (ceil((len(cited) - 1) * (1 - share)) + 1 for share in _RECENT_SHARES)
        return [cited.kthvalue(place).values if len(cited) else torch.inf for place in places]

    @cached_property
    def focus(self) -> Sparse:
        """[heads, tails]: each link's attention, on a log scale."""
        return self.network.visible.weighted(self.attention.log1p())

    @cached_property
    def focus_totals(self) -> tuple[Tensor, Tensor]:
        """For heads and for tails."""
        return self.focus.sums(), self.focus.T.sums()


@dataclass(frozen=True)
class Block:
    """Dense tables of [these tails, these heads]."""

    evidence: Evidence
    heads: Tensor
    tails: Tensor

    @cached_property
    def linked(self) -> Tensor:
        return self.evidence.network.visible.matrix.T.take(self.tails).dense(self.heads)

    @cached_property
    def focus(self) -> Tensor:
        return self.evidence.focus.T.take(self.tails).dense(self.heads)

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


def compress(values: Tensor) -> Tensor:
    """Linear near 0 and a square root far from it: much like asinh, at a tenth of the cost."""
    return values * (1 + values.abs()).rsqrt()
