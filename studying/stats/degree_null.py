"""What the numbers of links alone predict: the bipartite configuration model.

A miRNA with weight x and a disease with weight y are linked with odds xy. The weights are fitted so
that every node has its own number of links on average.
"""

from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_ROUNDS = 1000
_TOLERANCE = 1e-8


def link_chances(links: pd.DataFrame, tails: list[str]) -> pd.DataFrame:
    """The chance of a link from each `head` of these distinct pairs to each of the `tails`."""
    heads_degrees, tails_degrees = links["head"].value_counts(), links["tail"].value_counts()
    # Nodes of equal degree have equal weights.
    rows, row_of, row_counts = np.unique(heads_degrees, return_inverse=True, return_counts=True)
    columns, column_of, column_counts = np.unique(
        tails_degrees, return_inverse=True, return_counts=True
    )
    x, y = rows / np.sqrt(len(links)), columns / np.sqrt(len(links))
    for _ in range(_ROUNDS):
        earlier = x
        x = rows / (y / (1 + np.outer(x, y)) @ column_counts)
        y = columns / (x / (1 + np.outer(y, x)) @ row_counts)
        if np.allclose(x, earlier, rtol=_TOLERANCE, atol=0):
            break
    weights = pd.Series(y[column_of], tails_degrees.index).reindex(tails, fill_value=0)
    odds = np.outer(x[row_of], weights)
    return pd.DataFrame(odds / (1 + odds), heads_degrees.index, tails)


def overlap_distribution(chances: Floats, held: NDArray[np.bool_], size: int) -> Floats:
    """The chance of each overlap from 0 to `size`, between the `held` items and a random set.

    The random set takes each item with its chance, and is then required to have exactly this size.
    """
    inside, outside = (
        np.pad(_count_distribution(part), (0, size))[: size + 1]
        for part in (chances[held], chances[~held])
    )
    joint = inside * outside[::-1]
    return np.asarray(joint / joint.sum())


def _count_distribution(chances: Floats) -> Floats:
    """The chance of each number of successes, in independent trials with these chances."""
    return reduce(np.convolve, np.column_stack([1 - chances, chances]), np.ones(1))
