"""How well a ranking agrees with outside evidence, beside popularity's ranking.

Candidates have `rank`, `popularity_rank` (equal where they tie) and `hit` (whether confirmed).
"""

import numpy as np
import pandas as pd

RANKINGS = {"model": "rank", "popularity": "popularity_rank"}


def separation(candidates: pd.DataFrame) -> pd.DataFrame:
    """The `auc` and `ap` of each `ranking` as a predictor of hits. There must be misses too."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    hits = candidates["hit"]
    rows = [
        (name, roc_auc_score(hits, -candidates[by]), average_precision_score(hits, -candidates[by]))
        for name, by in RANKINGS.items()
    ]
    return pd.DataFrame([*rows, ("chance", 0.5, hits.mean())], columns=["ranking", "auc", "ap"])


def gains(candidates: pd.DataFrame) -> pd.DataFrame:
    """Each ranking's number of hits in a list of each length, with ties broken at random."""
    columns = {
        name: candidates.sort_values(by).groupby(by)["hit"].transform("mean").cumsum().to_numpy()
        for name, by in RANKINGS.items()
    }
    lengths = np.arange(1, len(candidates) + 1)
    columns["chance"] = lengths * candidates["hit"].mean()
    return pd.DataFrame(columns, pd.Index(lengths, name="top"))
