"""The default model's inputs: what the visible links say of each node and pair. None is learnt.

A pair's features are propagations. Each sums the links of the nodes that are similar to one of its
ends, and most compare that sum with what the degrees alone would give.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import linear

from mirlink.gnn.graph import profiles, similarity
from mirlink.gnn.graph.network import Hop, Network
from mirlink.gnn.models.layers import log_degrees
from mirlink.gnn.models.link_statistics import Block, LinkStatistics
from mirlink.gnn.sparse import pick, totals

WeightedSum = Callable[[Tensor], Tensor]
"""Sums one of a block's tables over the landmarks, each weighted by its similarity."""

_ATTRIBUTES: dict[str, list[tuple[similarity.Measure, int]]] = {
    "similarity": [(similarity.intrinsic, 4)],
    "sequence": [(similarity.same_number, 1), (similarity.seed, 1)],
    "family": [(similarity.family, 1)],
    "clusters": [(similarity.cluster, 1)],
}
"""For each attribute of heads, similarities and their powers. A high one keeps only the closest."""
_HALF_WEIGHT_DEGREE = 10
"""A tail with this many links counts for half in a correlation."""
_RIDGE = 50


@dataclass(frozen=True)
class Propagation:
    """One feature of a pair, from the links of the landmarks similar to one of its ends."""

    of_heads: bool
    weights: Tensor
    """[nodes, landmarks]: the similarities."""
    feature: Callable[[WeightedSum, Block], Tensor]


def by_degree(network: Network) -> Propagation:
    """Over the heads that are studied about as much: they show how far a tail's field has got."""
    degrees, chosen = network.visible.head_degrees.log1p(), _head_landmarks(network)
    # Far tails would be subnormal numbers, which slow every later product down.
    weights = (degrees[:, None] - degrees[chosen]).square_().clamp_(max=10).mul_(-2).exp_()
    return Propagation(True, similarity.without_self(weights, chosen), partial(_lift, 0.5))


def by_correlation(statistics: LinkStatistics) -> Propagation:
    """Over the heads whose residuals correlate: those linked to the same unexpected tails."""
    network, links = statistics.network, statistics.network.visible
    chosen, tails = _head_landmarks(network), similarity.landmarks(network, network.task.tail)
    tails = tails[links.tail_degrees[tails] > 1]
    degrees = links.tail_degrees[tails, None]
    residuals = Block(statistics, network.places(links.shape[0]), tails).residual
    residuals = residuals * (degrees / (degrees + _HALF_WEIGHT_DEGREE)).sqrt()
    residuals *= (residuals.square().sum(dim=0) + 5).rsqrt()  # Shrinks heads with few links.
    weights = 30 * (residuals.T @ residuals[:, chosen]).clamp_(min=0) ** 3
    return Propagation(True, similarity.without_self(weights, chosen), partial(_lift, 0.1))


def by_regression(network: Network) -> Propagation:
    """Over all tails, weighted by Steck's EASE. It stands in for a tree where tails have none."""
    chosen = similarity.landmarks(network, network.task.tail)
    overlaps = profiles.overlaps(network.visible.matrix.T, chosen)
    return Propagation(False, ridge_weights(overlaps, chosen, _RIDGE), _links)


def by_similarity(network: Network) -> Iterator[Propagation]:
    """Over the heads and the tails that are similar in what is known of them without links."""
    head, tail = network.task.head, network.task.tail
    if _ATTRIBUTES.keys() & {*network.nodes[head]}:
        yield Propagation(True, _attribute_similarity(network, head), partial(_lift, 0.05))
    weights = partial(similarity.to_others, network, tail)
    if "similarity" in network.nodes[tail]:
        for power in (2, 8):
            yield Propagation(False, weights(similarity.intrinsic, power), partial(_lift, 0.3))
            yield Propagation(False, weights(similarity.intrinsic, power), partial(_share, 0))
    if "ancestors" in network.nodes[tail]:
        yield Propagation(False, weights(similarity.text), partial(_lift, 0.5))
        yield Propagation(False, weights(similarity.text, 2), partial(_share, 0.2))
        yield Propagation(False, weights(similarity.text, 2), _credit_lift)
        yield Propagation(False, weights(similarity.branch, 2), partial(_share, 0))
    for hop in network.hops:
        if hop.start == tail and hop.end == "mrna":
            genes = network.remember(
                (_by_genes, hop), partial(_by_genes, network, hop), hop.relation
            )
            yield Propagation(False, genes, partial(_lift, 0.2))


def of_pairs(
    statistics: LinkStatistics, propagations: list[Propagation], heads: Tensor, tails: Tensor
) -> list[Tensor]:
    """[tails, heads] for each propagation, and for the chance of a link by the degrees alone."""
    network = statistics.network
    over_heads = Block(statistics, _head_landmarks(network), tails)
    over_tails = Block(statistics, heads, similarity.landmarks(network, network.task.tail))
    features = [
        p.feature(partial(linear, weight=p.weights[heads]), over_heads)
        if p.of_heads
        else p.feature(p.weights[tails].matmul, over_tails)
        for p in propagations
    ]
    return [*features, (20 * Block(statistics, heads, tails).expected).log1p() / 2]


def of_nodes(statistics: LinkStatistics, of_heads: bool) -> Tensor:
    """[nodes, features]: how much each is studied, in all and of late. Its degree is first."""
    network, links = statistics.network, statistics.network.visible
    ends, others = (links.heads, links.tails) if of_heads else (links.tails, links.heads)
    kind = network.task.head if of_heads else network.task.tail
    size, cited = network.sizes[kind], links.citations
    degrees, citing = totals(ends, size), pick(ends, cited.rows)
    counts = [degrees, totals(citing, size), totals(ends, size, statistics.credit)]
    # Links to little-studied partners tell which nodes a new field turns to first.
    counts.append(totals(ends, size, 3 / pick(totals(others, max(links.shape)), others)))
    for recent in statistics.recent:
        counts.append(totals(ends, size, (links.first_pmids >= recent).float()))
        counts.append(totals(citing, size, (cited.columns >= recent).float()))
    if "accession" in network.nodes[kind]:
        counts.append(_earliness(network, kind))
    studied = torch.stack([count.float() for count in counts], dim=1).log1p() / 2
    return torch.cat([studied, (degrees == 0).float()[:, None], log_degrees(network, kind) / 2], 1)


def ridge_weights(kernel: Tensor, regressors: Tensor, ridge: float) -> Tensor:
    """[nodes, regressors], as is the kernel: each node's ridge regression on the regressors.

    A regressor is left out of its own regression, in the closed form of Steck's EASE.
    """
    identity = torch.eye(len(regressors), device=kernel.device)
    precision: Tensor = torch.linalg.inv(kernel[regressors] + ridge * identity)
    weights = kernel @ precision
    weights[regressors] = identity - precision / precision.diagonal()[:, None]
    return weights


def _head_landmarks(network: Network) -> Tensor:
    return similarity.landmarks(network, network.task.head)


@similarity.lasting
def _attribute_similarity(network: Network, kind: str) -> Tensor:
    held = (
        pair for name, pairs in _ATTRIBUTES.items() if name in network.nodes[kind] for pair in pairs
    )
    mean = np.mean([measure(network, kind) ** power for measure, power in held], axis=0)
    return similarity.without_self(network.tensor(mean), similarity.landmarks(network, kind))


@similarity.lasting
def _earliness(network: Network, kind: str) -> Tensor:
    """miRBase numbers its entries as they are found, and the early ones are the abundant ones."""
    numbers = pd.to_numeric(network.nodes[kind]["accession"].str[2:]).to_numpy()
    return network.tensor(np.nan_to_num(10_000 / (numbers + 100)))


def _by_genes(network: Network, hop: Hop) -> Tensor:
    weights = profiles.partners(network, hop)
    return similarity.without_self(weights, similarity.landmarks(network, hop.start))


def _lift(prior: float, summed: WeightedSum, block: Block) -> Tensor:
    """The log of links found over links expected, which popularity cannot raise."""
    return ((summed(block.linked) + prior) / (summed(block.expected) + prior)).log()


def _credit_lift(summed: WeightedSum, block: Block) -> Tensor:
    """The log of the credit that a head has in similar tails, over the credit expected."""
    of_heads, of_tails = block.statistics.credit_totals
    expected = summed(of_tails[block.tails, None]) * of_heads[block.heads] / (of_heads.sum() + 1e-6)
    return ((summed(block.log_credit) + 0.2) / (expected + 0.2)).log()


def _share(damping: float, summed: WeightedSum, block: Block) -> Tensor:
    """A head's share of the credit of similar tails. Damping keeps the largest from ruling it."""
    sums = block.statistics.credit_totals[1][block.tails, None]
    weights = 1 / (1 + damping * sums)
    return (30 * summed(block.log_credit * weights) / (summed(sums * weights) + 0.3)).log1p() / 2


def _links(summed: WeightedSum, block: Block) -> Tensor:
    """The weighted sum of the links, which grows as its square root once it is large."""
    values = 10 * summed(block.linked)
    return values * (1 + values.abs()).rsqrt() / 2
