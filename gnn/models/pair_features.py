"""What the visible graph says of each node and pair, as a few numbers. Nothing here is learnt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import linear

from mirlink.core.metapaths import Metapath
from mirlink.gnn.graph import profiles, similarity, walks
from mirlink.gnn.graph.network import Hop, Network
from mirlink.gnn.models.evidence import Block, Evidence, compress
from mirlink.gnn.models.layers import log_degrees
from mirlink.gnn.models.likeness import Likeness, ridge_weights
from mirlink.gnn.sparse import pick, totals

Carry = Callable[[Tensor], Tensor]
"""Sums a block's table over its landmarks, with a spread's weights."""
Reading = Callable[[Carry, Block], Tensor]

_RIDGE = 50


@dataclass(frozen=True)
class Spread:
    """What is known of the landmarks of one end's type, carried over to a node of that type."""

    of_heads: bool
    weights: Tensor
    """[nodes, landmarks]."""
    reading: Reading


def spreads(alike: Likeness, regression: bool, by_similarity: bool) -> list[Spread]:
    network = alike.evidence.network
    found = [Spread(True, alike.peers, partial(_lift, 0.5))]
    if regression:
        found.append(Spread(True, alike.regression, _surprise))
        if "ancestors" not in network.nodes[network.task.tail]:
            found.append(Spread(False, _tail_regression(network), _links))
    if by_similarity:
        found += [Spread(False, *spread) for spread in _over_similar_tails(network)]
    return found


def of_pairs(
    evidence: Evidence, shared: list[Spread], paths: list[Metapath], heads: Tensor, tails: Tensor
) -> list[Tensor]:
    """[tails, heads] for each spread, for the degrees alone, and for the paths together."""
    network = evidence.network
    over_heads = Block(evidence, similarity.landmarks(network, network.task.head), tails)
    over_tails = Block(evidence, heads, similarity.landmarks(network, network.task.tail))
    features = [
        s.reading(partial(linear, weight=s.weights[heads]), over_heads)
        if s.of_heads
        else s.reading(s.weights[tails].matmul, over_tails)
        for s in shared
    ]
    features.append((20 * Block(evidence, heads, tails).expected).log1p() / 2)
    if paths:
        counts = (walks.weighted_counts(network, path, tails).take(heads) for path in paths)
        features.append(reduce(Tensor.add_, (walks.strength(c).dense() for c in counts)).T.log1p())
    return features


def node_features(evidence: Evidence, of_heads: bool) -> Tensor:
    """[nodes, features]: how much each is studied, in all and of late. Its degree is first."""
    network, links = evidence.network, evidence.network.visible
    ends, others = (links.heads, links.tails) if of_heads else (links.tails, links.heads)
    kind = network.task.head if of_heads else network.task.tail
    size, cited = network.sizes[kind], links.citations
    degrees, citing = totals(ends, size), pick(ends, cited.rows)
    counts = [degrees, totals(citing, size), totals(ends, size, evidence.attention)]
    # Links to little-studied partners tell which nodes a new field turns to first.
    counts.append(totals(ends, size, 3 / pick(totals(others, max(links.shape)), others)))
    for recent in evidence.recent:
        counts.append(totals(ends, size, (links.first_pmids >= recent).float()))
        counts.append(totals(citing, size, (cited.columns >= recent).float()))
    if "accession" in network.nodes[kind]:
        counts.append(_earliness(network, kind))
    studied = torch.stack([count.float() for count in counts], dim=1).log1p() / 2
    return torch.cat([studied, (degrees == 0).float()[:, None], log_degrees(network, kind) / 2], 1)


@similarity.lasting
def _earliness(network: Network, kind: str) -> Tensor:
    """miRBase numbers its entries as they are found, and the early ones are the abundant ones."""
    numbers = pd.to_numeric(network.nodes[kind]["accession"].str[2:]).to_numpy()
    return network.tensor(np.nan_to_num(10_000 / (numbers + 100)))


def _over_similar_tails(network: Network) -> Iterator[tuple[Tensor, Reading]]:
    kind = network.task.tail
    weights = partial(similarity.to_others, network, kind)
    if "similarity" in network.nodes[kind]:
        for power in (2, 8):
            yield weights(similarity.intrinsic, power), partial(_lift, 0.3)
            yield weights(similarity.intrinsic, power), partial(_share, 0)
    if "ancestors" in network.nodes[kind]:
        yield weights(similarity.meaning), partial(_lift, 0.5)
        yield weights(similarity.meaning, 2), partial(_share, 0.2)
        yield weights(similarity.meaning, 2), _focus_lift
        yield weights(similarity.branch, 2), partial(_share, 0)
    for hop in network.hops:
        if hop.start == kind and hop.end == "mrna":
            by_genes = partial(_by_partners, network, hop)
            yield network.remember((Spread, hop), by_genes, hop.relation), partial(_lift, 0.2)


def _tail_regression(network: Network) -> Tensor:
    """Steck's EASE, which stands in for a tree where tails have none."""
    chosen = similarity.landmarks(network, network.task.tail)
    return ridge_weights(profiles.overlaps(network.visible.matrix.T, chosen), chosen, _RIDGE)


def _by_partners(network: Network, hop: Hop) -> Tensor:
    weights = profiles.partners(network, hop)
    return similarity.without_self(weights, similarity.landmarks(network, hop.start))


def _surprise(carry: Carry, block: Block) -> Tensor:
    return compress(3 * carry(block.surprise)) / 2


def _lift(prior: float, carry: Carry, block: Block) -> Tensor:
    """The log of links found over links expected, which popularity cannot raise."""
    return ((carry(block.linked) + prior) / (carry(block.expected) + prior)).log()


def _focus_lift(carry: Carry, block: Block) -> Tensor:
    """Likewise for the focus of similar tails."""
    of_heads, of_tails = block.evidence.focus_totals
    shares = of_heads[block.heads] / (of_heads.sum() + 1e-6)
    return ((carry(block.focus) + 0.2) / (carry(of_tails[block.tails, None]) * shares + 0.2)).log()


def _share(damping: float, carry: Carry, block: Block) -> Tensor:
    """A head's share of the focus of similar tails. Damping keeps the largest from ruling it."""
    sums = block.evidence.focus_totals[1][block.tails, None]
    weights = 1 / (1 + damping * sums)
    return (30 * carry(block.focus * weights) / (carry(sums * weights) + 0.3)).log1p() / 2


def _links(carry: Carry, block: Block) -> Tensor:
    return compress(10 * carry(block.linked)) / 2
