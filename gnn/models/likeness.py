"""How alike heads are, by their nature, their links and their papers: [heads, landmarks] tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from mirlink.gnn import similarity
from mirlink.gnn.data import Indices
from mirlink.gnn.links import adjacency
from mirlink.gnn.models.evidence import Block, Evidence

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
    def landmarks(self) -> Indices:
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
        network, links = self.evidence.network, self.evidence.network.links
        tails = similarity.landmarks(network, network.task.tail)
        tails = tails[links.tail_degrees[tails] > 1]
        degrees = links.tail_degrees[tails, None]
        profiles = Block(self.evidence, np.arange(links.shape[0]), tails).surprise
        profiles = profiles * network.tensor(np.sqrt(degrees / (degrees + _TELLING_DEGREE)))
        profiles *= (profiles.square().sum(dim=0) + 5).rsqrt()
        return profiles.T @ profiles[:, self.landmarks]

    @cached_property
    def cocitation(self) -> Tensor:
        """The cosine between two heads' papers, of which those on few links count most."""
        network, links = self.evidence.network, self.evidence.network.links
        ends = adjacency(links.heads, np.arange(len(links)), (links.shape[0], len(links)), False)
        papers = ends @ self.evidence.credit.sqrt()
        papers = csr_array(papers / np.sqrt((papers * papers).sum(axis=1) + 1)[:, None])
        return network.tensor(similarity.products(papers, self.landmarks))

    @cached_property
    def fame(self) -> Tensor:
        """[heads]: the log degree."""
        return self.evidence.network.tensor(np.log1p(self.evidence.network.links.head_degrees))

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
        network = self.evidence.network
        degrees = network.links.head_degrees[self.landmarks]
        places = np.argsort(-degrees, kind="stable")[:_REGRESSORS]
        kernel = (self.correlation + _KINSHIP_WEIGHT * self.kinship)[:, places]
        weights = ridge_weights(kernel, self.landmarks[places], _RIDGE)
        return torch.zeros_like(self.correlation).index_copy_(1, network.tensor(places), weights)


def ridge_weights(kernel: Tensor, regressors: Indices, ridge: float) -> Tensor:
    """[nodes, regressors], as is the kernel: each node's ridge regression on the regressors.

    A regressor is left out of its own regression, in the closed form of Steck's EASE.
    """
    identity = torch.eye(len(regressors), device=kernel.device)
    precision: Tensor = torch.linalg.inv(kernel[regressors] + ridge * identity)
    weights = kernel @ precision
    weights[regressors] = identity - precision / precision.diagonal()[:, None]
    return weights
