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
class LinkStatistics:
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
    def credit(self) -> Tensor:
        """[links]: each paper is worth 1, which the links that it reports share.

        So a study of one miRNA counts for more than a place in a screen. An undated link has 1.
        """
        cited = self.network.visible.citations
        _, paper, sizes = torch.unique(cited.columns, return_inverse=True, return_counts=True)
        return cited.holding(1 / pick(sizes, paper)).sums().masked_fill_(cited.lengths == 0, 1)

    @cached_property
    def recent(self) -> list[Tensor | float]:
        """The PMIDs from which on a citation is among the latest tenth, and three tenths."""
        cited = self.network.visible.citations.columns
        places = (ceil((len(cited) - 1) * (1 - share)) + 1 for share in _RECENT_SHARES)
        return [cited.kthvalue(place).values if len(cited) else torch.inf for place in places]

    @cached_property
    def log_credit(self) -> Sparse:
        """[heads, tails]: each link's credit, on a log scale."""
        return self.network.visible.weighted(self.credit.log1p())

    @cached_property
    def credit_totals(self) -> tuple[Tensor, Tensor]:
        """The sum of `log_credit` for each head, and for each tail."""
        return self.log_credit.sums(), self.log_credit.T.sums()


@dataclass(frozen=True)
class Block:
    """Dense tables of [these tails, these heads]."""

    statistics: LinkStatistics
    heads: Tensor
    tails: Tensor

    @cached_property
    def linked(self) -> Tensor:
        return self.statistics.network.visible.matrix.T.take(self.tails).dense(self.heads)

    @cached_property
    def log_credit(self) -> Tensor:
        return self.statistics.log_credit.T.take(self.tails).dense(self.heads)

    @cached_property
    def expected(self) -> Tensor:
        """The chance of a link, from the two degrees alone."""
        of_heads, of_tails = self.statistics.odds
        odds = of_tails[self.tails, None] * of_heads[self.heads]
        return odds / (1 + odds)

    @cached_property
    def residual(self) -> Tensor:
        """Pearson's residual: large for a link between obscure nodes, negative for a gap."""
        variance = self.expected * (1 - self.expected) + _LEAST_VARIANCE
        return (self.linked - self.expected) * variance.rsqrt()
