"""Every pair that is not known, scored, ranked, and marked with how far to trust it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mirlink.core import limits
from mirlink.gnn.graph.links import best_studied
from mirlink.gnn.graph.pyg import Indices
from mirlink.gnn.models.counting import log_popularity
from mirlink.gnn.models.scorer import Scorer, Scores
from mirlink.gnn.score.calibration import Calibration
from mirlink.gnn.score.stability import half_scorers, stability
from mirlink.gnn.train import distributed


def scored_blocks(scorer: Scorer) -> Iterator[tuple[tuple[Indices, Indices, int], Scores]]:
    """Each block of pairs with its logits and stabilities, [2, heads, tails].

    Under `torchrun`, the other processes consume this while the first makes the `tables`.
    """
    halves = half_scorers(scorer)

    def score(block: tuple[Indices, Indices, int]) -> list[Scores]:
        heads, tails, _ = block
        logits, known = scorer.columns(tails, heads), scorer.network.links.columns(tails, heads)
        return [logits, stability(halves, logits, known, heads, tails)]

    return distributed.shared_map(score, _blocks(scorer))


def tables(scorer: Scorer, calibration: Calibration) -> Iterator[pd.DataFrame]:
    """Yield the ranked pairs of a few tails at a time, each tail's heads from the best down."""
    network, links = scorer.network, scorer.network.links
    head_type, tail_type = (
        pd.CategoricalDtype(network.nodes[kind].index)
        for kind in (network.task.head, network.task.tail)
    )
    popularity = log_popularity(links)
    for (heads, tails, places), (logits, stabilities) in scored_blocks(scorer):
        known, degrees = links.columns(tails, heads), links.head_degrees.numpy()[heads]
        cold_tails = links.tail_degrees.numpy()[tails] == 0
        order = np.argsort(np.where(known, np.inf, -logits).T, axis=1, kind="stable")
        column, place = np.nonzero(np.arange(places) < (~known).sum(axis=0)[:, None])
        row = order[column, place]
        yield pd.DataFrame(
            {
                "head": pd.Categorical.from_codes(heads[row], dtype=head_type),
                "tail": pd.Categorical.from_codes(tails[column], dtype=tail_type),
                "score": calibration.chances(logits, links, tails)[row, column].astype(np.float32),
                "rank": (place + 1).astype(np.int32),
                "popularity_rank": _popularity_ranks(degrees, known)[row, column],
                "lift": np.exp(logits[row, column] - popularity[heads[row]]).astype(np.float32),
                "stability": stabilities[row, column],
                "cold_start": (degrees[row] == 0) | cold_tails[column],
            }
        )


def _blocks(scorer: Scorer) -> Iterator[tuple[Indices, Indices, int]]:
    """Heads, tails, and how many places each tail keeps.

    On a very large graph only the best studied tails rank all heads, and others the best studied.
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
