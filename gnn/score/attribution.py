"""What explanations need from a run: each metapath's weight, and its DWPC by chance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.sparse import csr_array

from mirlink.core import dwpc
from mirlink.gnn.graph import walks
from mirlink.gnn.graph.links import Links
from mirlink.gnn.graph.network import Hop, Network
from mirlink.gnn.graph.pyg import Indices
from mirlink.gnn.models.scorer import Scorer

PERMUTATIONS = 5
_NULL_PAIRS = 30_000_000
_SWAP_ROUNDS = 10
_SAMPLED_TAILS = 150
_FLAT = 0.01
"""Centring leaves less than this share of the standard deviation of a ranking by degree."""


class PathFit(NamedTuple):
    """A linear fit of a model's logits to the strength of each metapath."""

    weights: dict[str, float]
    r_squared: float | None
    """The share of the logits' variance that the fit explains, once each head's and each tail's
    mean is taken out. None if no variance is left, as with popularity itself."""


def fit_metapaths(scorer: Scorer, seed: int) -> PathFit:
    """Fit non-negative weights to a trained model's own scores, which serves for any model.

    Taking out each head's and each tail's mean keeps popularity from being credited to paths.
    """
    network, paths = scorer.network, walks.explaining(scorer.network)
    linked = np.flatnonzero(network.links.tail_degrees.numpy())
    tails = np.sort(np.random.default_rng([seed, 5]).permutation(linked)[:_SAMPLED_TAILS])
    heads = network.links.ranked_heads
    logits = np.hstack([scorer.columns(block, heads) for block in scorer.blocks(tails, heads)])
    counts = (walks.weighted_counts(network, path, network.tensor(tails)) for path in paths)
    strengths = [dwpc.strength(table.to_scipy()[heads].toarray()) for table in counts]
    known = network.links.columns(tails, heads)
    tables = np.ma.array([logits, *strengths], mask=[known] * (len(paths) + 1))
    for axis in (1, 2, 1, 2):
        tables -= tables.mean(axis=axis, keepdims=True)
    target, *features = (table.compressed() for table in tables)
    weights, residual = nnls(np.stack(features, axis=1), target)
    varies = target.std() > _FLAT * logits.std()
    r_squared = float(1 - residual**2 / (target @ target)) if varies else None
    return PathFit(dict(zip(map(str, paths), weights.tolist(), strict=True)), r_squared)


def null_distributions(network: Network, seed: int) -> pd.DataFrame:
    """DWPCs in degree-preserving permutations of the graph, summed up as Hetionet does.

    For each `metapath`, `head_group` and `tail_group`: the number of unlinked `pairs`, how many of
    them are `nonzero`, and the `total` and `squares` of their DWPCs.
    """
    random = np.random.default_rng([seed, 6])
    sums, (height, width) = [], network.links.shape
    for _ in range(PERMUTATIONS):
        shuffled = _permuted(network, random)
        # On a very large graph, a sample of the tails that holds the hubs stands for all.
        keys = random.exponential(size=width) / (network.links.tail_degrees.numpy() + 1)
        ends = np.sort(np.argsort(keys)[: max(_NULL_PAIRS // height, 1)])
        linked = shuffled.links.matrix.to_scipy()[:, ends]
        for path in walks.explaining(network):
            heads, tails = (_groups(network, walks.hops(p)[0]) for p in (path, path.reversed()))
            counts = walks.weighted_counts(shuffled, path, network.tensor(ends)).to_scipy()
            tails = tails[ends]
            counts = counts - counts * linked
            tables = {
                "nonzero": counts.sign(),
                "total": counts,
                "squares": counts * counts,
                "pairs": -linked,
            }
            totals = {name: (heads.T @ table @ tails).toarray() for name, table in tables.items()}
            totals["pairs"] += np.outer(heads.sum(axis=0), tails.sum(axis=0))
            cells = np.nonzero(totals["pairs"])
            group = {"metapath": str(path), "head_group": cells[0], "tail_group": cells[1]}
            sums.append(
                pd.DataFrame(group | {name: table[cells] for name, table in totals.items()})
            )
    return pd.concat(sums).groupby(["metapath", "head_group", "tail_group"], as_index=False).sum()


def swapped(
    heads: Indices, tails: Indices, symmetric: bool, random: np.random.Generator
) -> Indices:
    """New tails for these edges, by swaps that keep every degree and never repeat an edge."""
    tails, size = tails.copy(), max(heads.max(initial=0), tails.max(initial=0)) + 1

    def keys(starts: Indices, ends: Indices) -> Indices:
        low, high = (
            (np.minimum(starts, ends), np.maximum(starts, ends)) if symmetric else (starts, ends)
        )
        return np.asarray(low * size + high)

    for _ in range(_SWAP_ROUNDS):
        partners = random.permutation(len(heads))[: len(heads) // 2 * 2].reshape(2, -1)
        offered = tails[partners[::-1]]
        everything = np.r_[keys(heads[partners], offered).ravel(), keys(heads, tails)]
        unique = ~pd.Series(everything).duplicated(keep=False).to_numpy()[: partners.size]
        fine = (unique.reshape(2, -1) & ~(symmetric & (heads[partners] == offered))).all(axis=0)
        tails[partners[:, fine]] = offered[:, fine]
    return tails


def _permuted(network: Network, random: np.random.Generator) -> Network:
    def shuffled(edges: Links) -> Links:
        tails = swapped(
            edges.heads.cpu().numpy(), edges.tails.cpu().numpy(), edges.symmetric, random
        )
        return replace(edges, tails=network.tensor(tails))

    return network.with_links({r: shuffled(edges) for r, edges in network.edges.items()})


def _groups(network: Network, hop: Hop) -> csr_array:
    """[nodes, degree groups], 1 where a node with any such edge belongs."""
    [nodes] = np.nonzero(degrees := network.degrees(hop).cpu().numpy())
    groups = dwpc.degree_group(degrees[nodes])
    return csr_array(
        (np.ones(len(nodes)), (nodes, groups)), (len(degrees), groups.max(initial=0) + 1)
    )
