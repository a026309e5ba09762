"""What the visible graph says of each pair, as a few numbers. Nothing here is learnt."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from mirlink.core import dwpc
from mirlink.core.metapaths import Metapath
from mirlink.gnn import similarity, walks
from mirlink.gnn.data import Indices
from mirlink.gnn.links import Links
from mirlink.gnn.network import Network

Measure = tuple[Callable[[Network, str], similarity.Similarity], int]
"""A similarity, and the power that it is raised to: the higher, the more only close nodes count."""

_RECENT_SHARES = (0.1, 0.3)


@dataclass(frozen=True)
class Spread:
    """Known links, carried over from the landmarks of one end's type to a node of that type."""

    of_heads: bool
    weights: Tensor
    """[nodes, landmarks]."""
    is_regression: bool = False


@dataclass(frozen=True)
class Structure:
    """Whatever the features of all pairs share."""

    evidence: csr_array
    """[heads, tails]: the links, each weighed by its papers."""
    spreads: list[Spread]


def structure(network: Network, measures: dict[bool, list[Measure]], ridges: tuple[float, ...]) -> Structure:
    """`measures` holds the similarities of heads (under True) and of tails."""
    links = network.links
    weights = (1 + np.log(np.maximum(links.papers, 1)) / 2).astype(np.float32)
    evidence = csr_array((weights, (links.heads, links.tails)), links.shape)
    evidence = evidence.maximum(evidence.T).tocsr() if links.symmetric else evidence
    spreads = []
    for of_heads, kind in ((True, network.task.head), (False, network.task.tail)):
        profiles = evidence if of_heads else evidence.T.tocsr()
        spreads += [Spread(of_heads, w, True) for w in _regressions(network, kind, profiles, ridges)]
        for measure in measures[of_heads]:
            weigh = partial(_neighbour_weights, network, kind, *measure)
            spreads.append(Spread(of_heads, network.remember((Spread, kind, measure), weigh)))
    return Structure(evidence, spreads)


def pair_features(network: Network, shared: Structure, paths: list[Metapath], heads: Indices, tails: Indices) -> Tensor:
    """[features, heads, tails]."""
    of_heads, of_tails = (similarity.landmarks(network, kind) for kind in (network.task.head, network.task.tail))
    from_heads = network.tensor(shared.evidence[of_heads][:, tails].toarray())
    from_tails = network.tensor(shared.evidence[heads][:, of_tails].toarray())
    features = [from_heads.new_zeros(0, len(heads), len(tails))]
    for spread in shared.spreads:
        carried = spread.weights[heads] @ from_heads if spread.of_heads else from_tails @ spread.weights[tails].T
        features.append((torch.asinh(20 * carried) / 2 if spread.is_regression else torch.log1p(20 * carried) / 2)[None])
    for path in paths:
        counts = walks.weighted_counts(network, path, tails)[heads]
        counts.data = dwpc.strength(counts.data)
        features.append(network.tensor(counts.toarray())[None])
    return torch.cat(features)


def attention_paid(links: Links, ends: Indices, others: Indices, size: int) -> "np.typing.NDArray[np.float64]":
    """[nodes, features]: how much each node has been studied, in all and of late."""
    cited, of_link = links.citations.indices, np.repeat(ends, links.papers)
    counts = [np.bincount(ends, minlength=size), np.bincount(of_link, minlength=size)]
    counts.append(np.bincount(ends, 3 / np.bincount(others)[others], minlength=size))
    for share in _RECENT_SHARES:
        recent = np.quantile(cited, 1 - share) if len(cited) else np.inf
        counts.append(np.bincount(ends[links.first_pmids >= recent], minlength=size))
        counts.append(np.bincount(of_link[cited >= recent], minlength=size))
    return np.c_[np.log1p(np.stack(counts, axis=1)) / 2, counts[0] == 0]


def _regressions(network: Network, kind: str, profiles: csr_array, ridges: tuple[float, ...]) -> list[Tensor]:
    """[nodes, landmarks] for each ridge: every node's links, regressed on those of the landmarks.

    A landmark is left out of its own regression, in the closed form of Steck's EASE.
    """
    landmarks, linked = similarity.landmarks(network, kind), np.flatnonzero(np.diff(profiles.indptr))
    [places] = np.nonzero(np.isin(landmarks, linked))
    chosen, others = landmarks[places], np.setdiff1d(linked, landmarks)
    overlaps = network.tensor((profiles[np.r_[chosen, others]] @ profiles[chosen].T).toarray())
    gram, outside = overlaps[: len(chosen)], overlaps[len(chosen) :]
    results = []
    for ridge in ridges:
        precision = torch.cholesky_inverse(torch.linalg.cholesky(gram + ridge * torch.eye(len(gram), device=gram.device)))
        own = torch.eye(len(gram), device=gram.device) - precision / precision.diagonal()[:, None]
        weights = gram.new_zeros(profiles.shape[0], len(landmarks))
        weights[np.r_[chosen, others][:, None], places] = torch.cat([own, outside @ precision])
        results.append(weights)
    return results


def _neighbour_weights(network: Network, kind: str, measure: Callable[[Network, str], similarity.Similarity], power: int) -> Tensor:
    """Close neighbours count far more than loose ones, and a node's weights sum to less than 1."""
    chosen = similarity.landmarks(network, kind)
    weights = network.tensor(measure(network, kind)) ** power
    weights[chosen, np.arange(len(chosen))] = 0
    weights[weights < 1e-6] = 0
    return weights / (weights.sum(dim=1, keepdim=True) + 0.2)
