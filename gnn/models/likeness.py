"""How alike heads are, by their nature, their links and their papers: [heads, landmarks] tables."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from mirlink.gnn.graph import profiles, similarity
from mirlink.gnn.models.evidence import Block, Evidence
from mirlink.gnn.sparse import Sparse, pick

_KINSHIPS: dict[str, list[tuple[similarity.Measure, int]]] = {
    "similarity": [(similarity.intrinsic, 4)],
    "sequence": [(similarity.twin, 1), (similarity.namesake, 1), (similarity.seed, 1)],
    "family": [(similarity.family, 1)],
    "clusters": [(similarity.cluster, 1)],
}
"""For each attribute, similarities and their powers: the higher, the closer a node must be."""
_TELLING_DEGREE = 10
"""A tail with this many links counts for half in a correlation."""
_REGRESSORS = 500
_KINSHIP_WEIGHT = 0.7
_RIDGE = 2.7


@dataclass(frozen=True)
class Likeness:
    evidence: Evidence
    by_nature: bool

    @property
    def landmarks(self) -> Tensor:
        return similarity.landmarks(self.evidence.network, self.evidence.network.task.head)

    @cached_property
    def kinships(self) -> list[Tensor]:
        network, kind = self.evidence.network, self.evidence.network.task.head
        return [
            similarity.to_others(network, kind, measure, power)
            for attribute, measures in _KINSHIPS.items()
            if self.by_nature and attribute in network.nodes[kind]
            for measure, power in measures
        ]

    @cached_property
    def kinship(self) -> Tensor:
        """The mean of the kinships."""
        return sum(self.kinships, torch.zeros_like(self.correlation)) / max(len(self.kinships), 1)

    @cached_property
    def correlation(self) -> Tensor:
        """The cosine between two heads' surprises, shrunk where they have few links."""
        network, links = self.evidence.network, self.evidence.network.visible
        tails = similarity.landmarks(network, network.task.tail)
        tails = tails[links.tail_degrees[tails] > 1]
        degrees = links.tail_degrees[tails, None]
        surprises = Block(self.evidence, network.places(links.shape[0]), tails).surprise
        surprises = surprises * (degrees / (degrees + _TELLING_DEGREE)).sqrt()
        surprises *= (surprises.square().sum(dim=0) + 5).rsqrt()
        return surprises.T @ surprises[:, self.landmarks]

    @cached_property
    def cocitation(self) -> Tensor:
        """The cosine between two heads' papers, of which those on few links count most."""
        links, credit = self.evidence.network.visible, self.evidence.credit
        heads, shape = pick(links.heads, credit.rows), (links.shape[0], credit.width)
        papers = Sparse.of(heads, credit.columns, credit.values.sqrt(), shape)
        shrunk = papers.scaled((papers.squared_norms() + 1).rsqrt())
        return profiles.overlaps(shrunk, self.landmarks)

    @cached_property
    def fame(self) -> Tensor:
        """[heads]: the log degree."""
        return self.evidence.network.visible.head_degrees.log1p()

    @cached_property
    def peers(self) -> Tensor:
        """Heads that are studied about as much. They show how far down a tail's field has got."""
        gaps = self.fame[:, None] - self.fame[self.landmarks]
        # Far tails would be subnormal numbers, which slow every later product down.
        table = gaps.square_().clamp_(max=10).mul_(-2).exp_()
        return similarity.without_self(table, self.landmarks)

    @cached_property
    def regression(self) -> Tensor:
        """Weights that predict a head's surprises from those of the best studied landmarks.

        This is a Gaussian process whose kernel is correlation plus kinship.
        """
        degrees = self.evidence.network.visible.head_degrees[self.landmarks]
        places = degrees.argsort(descending=True, stable=True)[:_REGRESSORS]
        kernel = (self.correlation + _KINSHIP_WEIGHT * self.kinship)[:, places]
        weights = ridge_weights(kernel, self.landmarks[places], _RIDGE)
        return torch.zeros_like(self.correlation).index_copy_(1, places, weights)


def ridge_weights(kernel: Tensor, regressors: Tensor, ridge: float) -> Tensor:
    """[nodes, regressors], as is the kernel: each node's ridge regression on the regressors.

    A regressor is left out of its own regression, in the closed form of Steck's EASE.
    """
    identity = torch.eye(len(regressors), device=kernel.device)
    precision: Tensor = torch.linalg.inv(kernel[regressors] + ridge * identity)
    weights = kernel @ precision
    weights[regressors] = identity - precision / precision.diagonal()[:, None]
    return weights
