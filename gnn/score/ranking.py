"""Every pair that is not known, scored, ranked, and marked with how far to trust it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from mirlink.core import limits
from mirlink.gnn.graph.links import adjacency, best_studied
from mirlink.gnn.graph.network import Network
from mirlink.gnn.graph.pyg import Indices
from mirlink.gnn.models.counting import log_popularity
from mirlink.gnn.models.scorer import Scorer, Scores
from mirlink.gnn.score.calibration import Calibration
from mirlink.gnn.train import distributed

NOVELTY = ("known for subtype", "known for parent", "known in family", "novel")
"""The first that applies: known for a subtype of the disease, for a parent of it, for another
miRNA of the family, or none of these."""
STABLE_WITHIN = 20


def scored_blocks(scorer: Scorer) -> Iterator[tuple[tuple[Indices, Indices, int], Scores]]:
    """Under `torchrun`, the other processes consume this while the first makes the `tables`."""
    return distributed.shared_map(lambda block: scorer.grid(*block[:2]), _blocks(scorer))


def tables(scorer: Scorer, calibration: Calibration) -> Iterator[pd.DataFrame]:
    """A few tails at a time, each with its heads from the best down."""
    network, links = scorer.network, scorer.network.links
    head_type, tail_type = (
        pd.CategoricalDtype(network.nodes[kind].index)
        for kind in (network.task.head, network.task.tail)
    )
    popularity = log_popularity(links)
    relatives = _known_for_relatives(network)
    for (heads, tails, places), members in scored_blocks(scorer):
        known, logits, degrees = (
            links.columns(tails, heads),
            members.mean(axis=0),
            links.head_degrees[heads],
        )
        order = np.argsort(np.where(known, np.inf, -logits).T, axis=1, kind="stable")
        column, place = np.nonzero(np.arange(places) < (~known).sum(axis=0)[:, None])
        row = order[column, place]
        nearness = np.stack([*(t[:, tails][heads].toarray() > 0 for t in relatives), ~known])
        yield pd.DataFrame(
            {
                "head": pd.Categorical.from_codes(heads[row], dtype=head_type),
                "tail": pd.Categorical.from_codes(tails[column], dtype=tail_type),
                "score": calibration.chances(logits, links, tails)[row, column].astype(np.float32),
                "rank": (place + 1).astype(np.int32),
                "popularity_rank": _popularity_ranks(degrees, known)[row, column],
                "lift": np.exp(logits[row, column] - popularity[heads[row]]).astype(np.float32),
                "stability": _stability(members, known, row, column, place + 1),
                "novelty": pd.Categorical.from_codes(
                    nearness.argmax(axis=0)[row, column], pd.Index(NOVELTY)
                ),
                "cold_start": (degrees[row] == 0) | (links.tail_degrees[tails[column]] == 0),
            }
        )


def _blocks(scorer: Scorer) -> Iterator[tuple[Indices, Indices, int]]:
    """Heads, tails, and how many places each tail keeps.

    On a very large graph only the best studied tails meet all heads, and the others the contenders.
    """
    links = scorer.network.links
    all_heads, all_tails = map(np.arange, links.shape)
    whole = all_tails
    if len(links.ranked_heads) < len(all_heads):
        whole = best_studied(links.tail_degrees, max(limits.ALL_PAIRS // 6 // len(all_heads), 1))
    yield from ((all_heads, tails, len(all_heads)) for tails in scorer.blocks(whole))
    for tails in scorer.blocks(np.setdiff1d(all_tails, whole), links.ranked_heads):
        yield links.ranked_heads, tails, limits.KEPT_PLACES


def _popularity_ranks(degrees: Indices, known: NDArray[np.bool_]) -> NDArray[np.int32]:
    """[heads, tails]: 1 + the number of a tail's candidates with more known links."""
    order = np.argsort(-degrees, kind="stable")
    better = np.searchsorted(-degrees[order], -degrees, "left")
    candidates = np.cumsum(np.r_[np.zeros((1, known.shape[1]), bool), ~known[order]], 0, np.int32)
    return candidates[better] + 1


def _stability(
    members: Scores,
    known: NDArray[np.bool_],
    head: Indices,
    column: Indices,
    rank: Indices,
) -> NDArray[np.float32]:
    """The share of seeds that put a pair in the top 20, or else within twice its rank."""
    if len(members) == 1:
        return np.full(len(head), np.nan, np.float32)
    place = np.minimum(np.maximum(2 * rank, STABLE_WITHIN), len(known)) - 1
    bars = -np.sort(np.where(known, np.inf, -members).swapaxes(1, 2), axis=2)
    return np.asarray((members[:, head, column] >= bars[:, column, place]).mean(axis=0), np.float32)


def _known_for_relatives(network: Network) -> list[csc_array]:
    """[heads, tails] for each of the first three kinds of `NOVELTY`: above 0 where it applies."""
    linked, tails = network.links.matrix, network.nodes[network.task.tail]
    places = tails.groupby(tails.get("term", tails.index.to_series())).indices
    above = [
        (tail, other, steps)
        for tail, ancestors in enumerate(tails.get("ancestors", ()))
        for term, steps in ancestors.items()
        for other in places.get(term, ())
    ]
    lower, upper, steps = np.array(above, np.int64).reshape(-1, 3).T
    square = len(tails), len(tails)
    membership = _families(network.nodes[network.task.head])
    return [
        csc_array(linked @ adjacency(lower, upper, square)),
        csc_array(linked @ adjacency(upper[steps == 1], lower[steps == 1], square)),
        csc_array(membership @ (membership.T @ linked)),
    ]


def _families(heads: pd.DataFrame) -> csr_array:
    """[heads, groups]: miRBase's families, and each family node with its members."""
    labels = heads.filter(["family", "umbrella"]).to_numpy(str)
    members, _ = np.nonzero(labels != "")
    _, groups = np.unique(labels[labels != ""], return_inverse=True)
    return adjacency(members, groups, (len(heads), 2 * len(heads)))
