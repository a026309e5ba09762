"""Which of a run's scores become PREDICTED edges."""

import pandas as pd

from mirlink.core.schema import TOP_FOR_HEAD, TOP_FOR_TAIL

_COLD_EDGES = 150_000
"""Tails with no known link share about this many, with 10 to 100 each. A whole disease tree at
100 each would be a million edges, more than one transaction holds in the default heap."""


class Shortlist:
    """Gathers the rows to publish while the blocks of all scores go by."""

    def __init__(self, cold_tails: "pd.Index[str]") -> None:
        self._cold_tails = cold_tails
        self._cold_top = min(max(_COLD_EDGES // max(len(cold_tails), 1), 10), TOP_FOR_TAIL)
        self._of_tails: list[pd.DataFrame] = []
        self._of_heads: pd.DataFrame | None = None

    def sift(self, block: pd.DataFrame) -> pd.DataFrame:
        top = block[block["rank"] <= TOP_FOR_TAIL]
        self._of_tails.append(
            top[(top["rank"] <= self._cold_top) | ~top["tail"].isin(self._cold_tails)]
        )
        contenders = block
        if self._of_heads is not None:
            held = self._of_heads.groupby("head", observed=False)["score"].agg(["min", "size"])
            bar = held["min"].where(held["size"] == TOP_FOR_HEAD, -1).to_numpy()
            contenders = pd.concat(
                [self._of_heads, block[block["score"] > bar[block["head"].cat.codes]]]
            )
        ordered = contenders.sort_values("score", ascending=False, kind="stable")
        self._of_heads = ordered.groupby("head", observed=True).head(TOP_FOR_HEAD)
        return block

    def rows(self) -> pd.DataFrame:
        return pd.concat([*self._of_tails, self._of_heads]).drop_duplicates(["head", "tail"])
