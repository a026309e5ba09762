"""How well scores separate and rank held-out links."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

from mirlink.gnn.graph.links import Mask
from mirlink.gnn.graph.pyg import Indices
from mirlink.gnn.models.scorer import Scores

TOP = 20
"""The length of the list whose precision is reported."""


def best_threshold(positive: Scores, negative: Scores) -> float:
    """The score from which on to call a pair a link, for the best balanced accuracy."""
    false_rate, true_rate, thresholds = roc_curve(*_labelled(positive, negative))
    return float(thresholds[np.argmax(true_rate - false_rate)])


def separation(positive: Scores, negative: Scores, threshold: float) -> dict[str, float]:
    labels, scores = _labelled(positive, negative)
    found, false_alarms = (positive >= threshold).sum(), (negative >= threshold).sum()
    return {
        "auc": float(roc_auc_score(labels, scores)),
        "ap": float(average_precision_score(labels, scores)),
        "accuracy": float(np.mean((scores >= threshold) == labels)),
        "precision": float(found / max(found + false_alarms, 1)),
        "recall": float(found / len(positive)),
        "specificity": float(1 - false_alarms / len(negative)),
        "f1": float(2 * found / (len(positive) + found + false_alarms)),
    }


def standings(scores: Scores, test: Mask, known: Mask, tails: Indices) -> pd.DataFrame:
    """Where each test link, a `head` and a `tail`, stands in these [heads, tails] tables.

    `rank` is among the heads that are not known, ties at their mean rank. `above` and `tied` count
    the tail's other test links too, as a user's list would hold them.
    """
    columns, heads = np.nonzero(test.T)
    theirs, own = scores.T[columns], scores[heads, columns][:, None]
    unknown, listed = ~known.T[columns], (~known | test).T[columns]
    better, equal = theirs > own, theirs == own
    return pd.DataFrame(
        {
            "head": heads,
            "tail": tails[columns],
            "rank": 1 + (better & unknown).sum(axis=1) + (equal & unknown).sum(axis=1) / 2,
            "above": (better & listed).sum(axis=1),
            "tied": (equal & listed).sum(axis=1),
        }
    )


def in_top(standing: pd.DataFrame, length: int) -> "pd.Series[float]":
    """The chance that each link is in a list of this length, with ties broken at random."""
    return ((length - standing["above"]) / standing["tied"]).clip(0, 1)


def ranking(standing: pd.DataFrame) -> dict[str, float]:
    """MRR, Hits@10 and precision@20, from the `standings` of all tails."""
    return {
        "mrr": float((1 / standing["rank"]).mean()),
        "hits10": float((standing["rank"] <= 10).mean()),
        "precision20": float(in_top(standing, TOP).groupby(standing["tail"]).sum().mean() / TOP),
    }


def _labelled(positive: Scores, negative: Scores) -> tuple[Mask, Scores]:
    return np.arange(len(positive) + len(negative)) < len(positive), np.r_[positive, negative]
