"""Which sets hold more of a list's miRNAs than chance would give them."""

from collections.abc import Set
from functools import reduce

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from mirlink.studying.stats.fdr import benjamini_hochberg

MIN_SIZE = 2
STRATA = 10


def over_representation(links: pd.DataFrame, listed: Set[str]) -> pd.DataFrame:
    """Test each term. `links` are distinct pairs of `mirna` and `term`, and give the background.

    The result is by term, for those with an overlap; `fdr` counts the others as tests too.
    """
    background = links["mirna"].nunique()
    sizes = links.groupby("term").size()
    members = links[links["mirna"].isin(listed)].groupby("term")["mirna"].agg(sorted)
    table = pd.DataFrame({"overlap": members.map(len), "size": sizes}).fillna(0).astype(int)
    table = table[table["size"] >= MIN_SIZE].assign(listed=len(listed), background=background)
    table["expected"] = table["size"] * len(listed) / background
    table["fold"] = table["overlap"] / table["expected"]
    table["p"] = hypergeom.sf(table["overlap"] - 1, background, table["size"], len(listed))
    table["fdr"] = benjamini_hochberg(table["p"])
    table = table.join(_given_popularity(links, listed, table["overlap"]))
    table["fdr_matched"] = benjamini_hochberg(table["p_matched"])
    table["mirnas"] = members
    return table[table["overlap"] > 0].sort_values(["p_matched", "p"], kind="stable")


def strata_by_links(links: pd.DataFrame) -> "pd.Series[float]":
    """The tenth of the background that each `mirna` is in, by its number of links."""
    degrees = links["mirna"].value_counts()
    return (degrees.rank(method="min") - 1) * STRATA // len(degrees)


def _given_popularity(
    links: pd.DataFrame, listed: Set[str], overlaps: "pd.Series[int]"
) -> pd.DataFrame:
    """The same test against random lists of equally well studied miRNAs.

    Such a list draws as many miRNAs as the real one from each tenth of the background by number of
    links, so its overlap is a sum of hypergeometric variables.
    """
    strata = strata_by_links(links)
    drawn = strata[strata.index.isin(listed)].value_counts()
    pool = strata.value_counts()[drawn.index]
    held = links.groupby(["term", links["mirna"].map(strata)]).size().unstack(fill_value=0)
    held = held.loc[overlaps.index, drawn.index]
    chances = {
        (stratum, size): np.exp(
            hypergeom.logpmf(np.arange(min(size, n) + 1), pool[stratum], size, n)
        )
        for stratum, n in zip(drawn.index, drawn, strict=True)
        for size in held[stratum].unique()
    }
    p = [
        reduce(np.convolve, map(chances.__getitem__, zip(drawn.index, sizes, strict=True)))[
            k:
        ].sum()
        for sizes, k in zip(held.to_numpy(), overlaps, strict=True)
    ]
    return pd.DataFrame({"expected_matched": held @ (drawn / pool), "p_matched": np.minimum(p, 1)})
