"""What the visible graph says of each node and pair, as a few numbers. Nothing here is learnt."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from torch import Tensor

from mirlink.core import dwpc
from mirlink.core.metapaths import Metapath
from mirlink.gnn import similarity, walks
from mirlink.gnn.data import Indices
from mirlink.gnn.models.layers import log_degrees
from mirlink.gnn.network import Network

Measure = Callable[[Network, str], similarity.Similarity]

_MEASURES: dict[str, list[tuple[Measure, int]]] = {
    "similarity": [(similarity.intrinsic, 2), (similarity.intrinsic, 8)],
    "sequence": [(similarity.sequence, 8), (similarity.sequence, 24)],
    "family": [(similarity.family, 1)],
    "clusters": [(similarity.cluster, 1)],
    "ancestors": [(similarity.semantic, n) for n in (1, 4, 24)]
    + [(similarity.name, n) for n in (3, 8)],
    "description": [(similarity.text, 2)],
}
"""For each attribute, similarities and their powers: the higher, the closer a node must be."""
_RIDGES = (50, 400)
_RECENT_SHARES = (0.1, 0.3)


@dataclass(frozen=True)
class Spread:
    """Known links, carried over from the landmarks of one end's type to a node of that type."""

    of_heads: bool
    weights: Tensor
    """[nodes, landmarks]."""


@dataclass(frozen=True)
class Structure:
    """Whatever the features of all pairs share."""

    evidence: csr_array
    """[heads, tails]: the links, each weighed by its papers."""
    spreads: list[Spread]


def structure(network: Network, regression: bool, by_similarity: bool) -> Structure:
    links = network.links
    weights = (1 + np.log(np.maximum(links.papers, 1)) / 2).astype(np.float32)
    evidence = csr_array((weights, (links.heads, links.tails)), links.shape)
    evidence = evidence.maximum(evidence.T).tocsr() if links.symmetric else evidence
    spreads = []
    for of_heads, kind in ((True, network.task.head), (False, network.task.tail)):
        tables = (
            _regressions(network, kind, evidence if of_heads else evidence.T.tocsr())
            if regression
            else []
        )
        tables += [
            network.remember(
                (Spread, kind, measure), partial(_neighbour_weights, network, kind, *measure)
            )
            for attribute, measures in _MEASURES.items()
            if by_similarity and attribute in network.nodes[kind]
            for measure in measures
        ]
        spreads += [Spread(of_heads, table) for table in tables]
    return Structure(evidence, spreads)


def of_pairs(
    network: Network, shared: Structure, paths: list[Metapath], heads: Indices, tails: Indices
) -> list[Tensor]:
    """[tails, heads] for each spread and each metapath."""
    kinds = network.task.head, network.task.tail
    head_landmarks, tail_landmarks = (similarity.landmarks(network, kind) for kind in kinds)
    of_tails = network.tensor(shared.evidence[head_landmarks][:, tails].T.toarray())
    of_heads = network.tensor(shared.evidence[heads][:, tail_landmarks].T.toarray())
    carried = (
        of_tails @ s.weights[heads].T if s.of_heads else s.weights[tails] @ of_heads
        for s in shared.spreads
    )
    features = [values.sign() * torch.log1p(20 * values.abs()) / 2 for values in carried]
    for path in paths:
        counts = walks.weighted_counts(network, path, tails)[heads]
        counts.data = dwpc.strength(counts.data)
        features.append(network.tensor(counts.T.toarray(order="C")))
    return features


def node_features(network: Network, of_heads: bool) -> Tensor:
    """[nodes, features]: how much each is studied, in all and of late. Its degree is first."""
    links = network.links
    ends, others = (links.heads, links.tails) if of_heads else (links.tails, links.heads)
    kind = network.task.head if of_heads else network.task.tail
    count = partial(np.bincount, minlength=network.sizes[kind])
    cited, citing = links.citations.indices, np.repeat(ends, links.papers)
    degrees = count(ends)
    # Links to little-studied partners tell which nodes a new field turns to first.
    counts = [degrees, count(citing), count(ends, 3 / np.bincount(others)[others])]
    for share in _RECENT_SHARES:
        recent = np.quantile(cited, 1 - share) if len(cited) else np.inf
        counts += [count(ends[links.first_pmids >= recent]), count(citing[cited >= recent])]
    if "accession" in network.nodes[kind]:
        # miRBase numbers its entries as they are found, and the early ones are the abundant ones.
        numbers = pd.to_numeric(network.nodes[kind]["accession"].str[2:]).to_numpy()
        counts.append(np.nan_to_num(10_000 / (numbers + 100)))
    studied = np.c_[np.log1p(np.stack(counts, axis=1)) / 2, degrees == 0]
    return torch.cat([network.tensor(studied), log_degrees(network, kind) / 2], dim=1)


def _regressions(network: Network, kind: str, profiles: csr_array) -> list[Tensor]:
    """[nodes, landmarks] for each ridge: every node's links, regressed on those of the landmarks.

    A landmark is left out of its own regression, in the closed form of Steck's EASE.
    """
    landmarks, linked = (
        similarity.landmarks(network, kind),
        np.flatnonzero(np.diff(profiles.indptr)),
    )
    [places] = np.nonzero(np.isin(landmarks, linked))
    nodes = np.r_[landmarks[places], np.setdiff1d(linked, landmarks)]
    overlaps = network.tensor((profiles[nodes] @ profiles[landmarks[places]].T).toarray())
    gram, outside = overlaps[: len(places)], overlaps[len(places) :]
    identity, tables = torch.eye(len(gram), device=gram.device), []
    for ridge in _RIDGES:
        precision = torch.cholesky_inverse(torch.linalg.cholesky(gram + ridge * identity))
        weights = gram.new_zeros(profiles.shape[0], len(landmarks))
        weights[nodes[:, None], places] = torch.cat(
            [identity - precision / precision.diagonal()[:, None], outside @ precision]
        )
        tables.append(weights)
    return tables


def _neighbour_weights(network: Network, kind: str, measure: Measure, power: int) -> Tensor:
    """A node's weights sum to nearly 1, unless it has no close neighbour."""
    chosen = similarity.landmarks(network, kind)
    weights = network.tensor(measure(network, kind)) ** power
    weights[chosen, np.arange(len(chosen))] = 0
    weights[weights < 1e-6] = 0
    return weights / (weights.sum(dim=1, keepdim=True) + 0.2)
