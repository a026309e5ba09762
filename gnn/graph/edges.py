"""A relation's links on the device, where training hides and cuts them without copying any."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from mirlink.gnn.graph.links import Links
from mirlink.gnn.sparse import Sparse, pick, positions


@dataclass(frozen=True)
class Edges:
    """The fields are those of `Links`."""

    heads: Tensor
    tails: Tensor
    citations: Sparse
    shape: tuple[int, int]
    symmetric: bool

    @classmethod
    def of(cls, links: Links, device: torch.device) -> Self:
        heads, tails = (torch.as_tensor(end, device=device) for end in (links.heads, links.tails))
        citations = Sparse.from_scipy(links.citations, device)
        return cls(heads, tails, citations, links.shape, links.symmetric)

    @cached_property
    def links(self) -> Links:
        """The same in main memory."""
        # Copies, since SciPy cannot index by an array that a tensor owns.
        heads, tails = (end.cpu().numpy().copy() for end in (self.heads, self.tails))
        return Links(heads, tails, self.citations.to_scipy(), self.shape, self.symmetric)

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

    def where(self, mask: Tensor, before: int | None = None) -> Self:
        """Only these links, and of their papers only those before this PMID."""
        kept = positions(mask)
        heads, tails, cited = (
            pick(self.heads, kept),
            pick(self.tails, kept),
            self.citations.take(kept),
        )
        cited = cited.where(cited.columns < before) if before else cited
        return replace(self, heads=heads, tails=tails, citations=cited)
