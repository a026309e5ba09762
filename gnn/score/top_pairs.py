"""Which of a run's scores become PREDICTED edges."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirlink.core.schema import TOP_FOR_HEAD, TOP_FOR_TAIL

_EDGES = {"linked": 300_000, "cold": 150_000, "heads": 100_000}
"""About how many edges the tails with and without known links share, and the heads. A whole
disease tree at 100 each would be a million, more than one transaction holds on a laptop."""


class Shortlist:
    """Gathers the rows to publish while the blocks of all scores go by."""

    def __init__(self, heads: int, tail_degrees: ArrayLike) -> None:
        cold = np.asarray(tail_degrees) == 0
        self._tail_tops = np.where(
            cold,
            _share("cold", cold.sum(), TOP_FOR_TAIL),
            _share("linked", (~cold).sum(), TOP_FOR_TAIL),
        )
        self.head_top = _share("heads", heads, TOP_FOR_HEAD)
        self._of_tails: list[pd.DataFrame] = []
        self._of_heads: list[pd.DataFrame] = []
        self._bars = np.full(heads, -1, np.float32)
        """The score that a row must beat to be among its head's best so far."""

    def sift(self, block: pd.DataFrame) -> pd.DataFrame:
        self._of_tails.append(block[block["rank"] <= self._tail_tops[block["tail"].cat.codes]])
        self._of_heads.append(block[block["score"] > self._bars[block["head"].cat.codes]])
        if sum(map(len, self._of_heads)) > 2 * TOP_FOR_HEAD * len(self._bars):
            self._of_heads = [best := self.of_heads()]
            last = best[best.groupby("head").cumcount() == TOP_FOR_HEAD - 1]
            self._bars[last["head"].cat.codes] = last["score"]
        return block

    def of_heads(self) -> pd.DataFrame:
        """Each head's best rows, in order of the heads."""
        ordered = pd.concat(self._of_heads).sort_values(["head", "score"], ascending=[True, False])
        return ordered.groupby("head", observed=True).head(TOP_FOR_HEAD)

    def rows(self) -> pd.DataFrame:
        of_heads = self.of_heads().groupby("head", observed=True).head(self.head_top)
        return pd.concat([*self._of_tails, of_heads]).drop_duplicates(["head", "tail"])


def _share(group: str, nodes: int, most: int) -> int:
    return min(max(_EDGES[group] // max(nodes, 1), 1), most)
