"""Which of a run's scores become PREDICTED edges."""

import numpy as np
import pandas as pd

from mirlink.core.schema import TOP_FOR_HEAD, TOP_FOR_TAIL
from mirlink.gnn.data import Indices

_EDGES = {"linked": 300_000, "cold": 150_000, "heads": 100_000}
"""About how many edges the tails with and without known links share, and the heads. A whole
disease tree at 100 each would be a million, more than one transaction holds on a laptop."""


class Shortlist:
    """Gathers the rows to publish while the blocks of all scores go by."""

    def __init__(self, heads: int, tail_degrees: Indices) -> None:
        cold = tail_degrees == 0
        self._tail_tops = np.where(
            cold,
            _share("cold", cold.sum(), TOP_FOR_TAIL),
            _share("linked", (~cold).sum(), TOP_FOR_TAIL),
        )
        self.head_top = _share("heads", heads, TOP_FOR_HEAD)
        self._of_tails: list[pd.DataFrame] = []
        self._of_heads: pd.DataFrame | None = None

    def sift(self, block: pd.DataFrame) -> pd.DataFrame:
        self._of_tails.append(block[block["rank"] <= self._tail_tops[block["tail"].cat.codes]])
        contenders = block
        if self._of_heads is not None:
            held = self._of_heads.groupby("head", observed=False)["score"].agg(["min", "size"])
            bar = held["min"].where(held["size"] == self.head_top, -1).to_numpy()
            contenders = pd.concat(
                [self._of_heads, block[block["score"] > bar[block["head"].cat.codes]]]
            )
        ordered = contenders.sort_values("score", ascending=False, kind="stable")
        self._of_heads = ordered.groupby("head", observed=True).head(self.head_top)
        return block

    def rows(self) -> pd.DataFrame:
        return pd.concat([*self._of_tails, self._of_heads]).drop_duplicates(["head", "tail"])


def _share(group: str, nodes: int, most: int) -> int:
    return min(max(_EDGES[group] // max(nodes, 1), 1), most)
