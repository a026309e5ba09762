"""Whether a list of miRNAs targets a set of genes more than random lists of miRNAs do.

Validated targets are mostly cancer genes, so a test against random genes finds cancer pathways in
any list of miRNAs. The fair comparison is with the targets of other miRNAs.
"""

from collections.abc import Set

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import hypergeom

from mirlink.studying.stats.fdr import benjamini_hochberg
from mirlink.studying.stats.set_tests import strata_by_links

MAX_DRAWS = 200_000
_BATCH = 1000
_ENOUGH = 20
"""A set is no longer tested once this many random lists have reached it. Its p is then known to
about a fifth."""

Bits = NDArray[np.uint64]
"""Sets of genes, with a row for each set and a bit for each gene."""


def against_random_lists(
    targets: pd.DataFrame, sets: pd.DataFrame, listed: Set[str], seed: int = 0
) -> pd.DataFrame:
    """Test each set for its share of all the genes that the listed miRNAs target.

    `targets` has `mirna` and `gene`, and gives the background. `sets` has `term` and `gene`, of
    those genes only. A random list has as many miRNAs as the real one from each tenth of the
    background by number of targets. The result is by term, for those with an overlap.
    """
    genes = pd.Index(targets["gene"].unique())
    strata = strata_by_links(targets).sort_index()
    terms = pd.Index(sorted(sets["term"].unique()))
    of_mirna, of_term = (
        _bits(targets, "mirna", strata.index, genes),
        _bits(sets, "term", terms, genes),
    )
    chosen = strata.index.isin(listed)
    own = np.bitwise_or.reduce(of_mirna[chosen])
    overlap, total = _count(of_term & own), int(_count(own))

    rng = np.random.default_rng(seed)
    pools = [np.flatnonzero(strata == stratum) for stratum in strata[chosen].unique()]
    reached, draws, shares = (np.zeros(len(terms)) for _ in range(3))
    undecided = np.flatnonzero(overlap)
    for _ in range(MAX_DRAWS // _BATCH):
        if not len(undecided):
            break
        unions = np.zeros((_BATCH, of_mirna.shape[1]), np.uint64)
        for pool in pools:
            shuffled = rng.permuted(np.tile(pool, (_BATCH, 1)), axis=1)
            for drawn in shuffled.T[: chosen[pool].sum()]:
                unions |= of_mirna[drawn]
        totals = _count(unions)
        for term in undecided:
            words = np.flatnonzero(of_term[term])
            overlaps = _count(unions[:, words] & of_term[term, words])
            reached[term] += (overlaps * total >= overlap[term] * totals).sum()
            shares[term] += (overlaps / totals).sum()
        draws[undecided] += _BATCH
        undecided = undecided[reached[undecided] < _ENOUGH]

    table = pd.DataFrame({"overlap": overlap, "size": _count(of_term)}, terms)
    table["expected"] = total * shares / draws.clip(min=1)
    table["p"] = (reached + 1) / (draws + 1)
    table["fdr"] = benjamini_hochberg(table["p"])
    table["p_plain"] = hypergeom.sf(overlap - 1, len(genes), table["size"], total)
    table["fdr_plain"] = benjamini_hochberg(table["p_plain"])
    return table[overlap > 0].sort_values(["p", "p_plain"], kind="stable")


def _bits(pairs: pd.DataFrame, key: str, rows: "pd.Index[str]", genes: "pd.Index[str]") -> Bits:
    held = np.zeros((len(rows), -(-len(genes) // 64) * 64), bool)
    held[rows.get_indexer(pd.Index(pairs[key])), genes.get_indexer(pd.Index(pairs["gene"]))] = True
    return np.packbits(held, axis=1).view(np.uint64)


def _count(sets: Bits) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)
    return counts
