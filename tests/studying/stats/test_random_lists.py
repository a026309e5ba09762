"""The test against random lists of miRNAs, beside a count over all the lists that it draws from."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink.studying.stats import random_lists
from mirlink.studying.stats.set_tests import strata_by_links


def links(rng, key, sizes, weights):
    rows = [
        (f"{key}{number}", f"gene{gene}")
        for number, size in enumerate(sizes)
        for gene in rng.choice(len(weights), size, replace=False, p=weights / weights.sum())
    ]
    return pd.DataFrame(rows, columns=[key, "gene"])


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6))
def test_p_is_the_share_of_matched_lists_that_reach_the_real_one(seed):
    rng = np.random.default_rng(seed)
    targets = links(rng, "mirna", [8] * 5 + [30] * 5, np.ones(100))
    sets = links(rng, "term", [20] * 4, np.ones(100))
    sets = sets[sets["gene"].isin(targets["gene"])]
    listed = {"mirna0", "mirna5", "mirna6"}
    table = random_lists.against_random_lists(targets, sets, listed)

    of, strata = targets.groupby("mirna")["gene"].agg(set), strata_by_links(targets)
    pools = [
        combinations(pool, len(listed & {*pool})) for pool in strata.groupby(strata).groups.values()
    ]
    unions = [set().union(*of[list(sum(drawn, ()))]) for drawn in product(*pools)]
    own = set().union(*of[list(listed)])
    for term, row in table.iterrows():
        members = set(sets.loc[sets["term"] == term, "gene"])
        shares = np.array([len(union & members) / len(union) for union in unions])
        assert (row["overlap"], row["size"]) == (len(own & members), len(members))
        assert row["p"] == pytest.approx((shares >= len(own & members) / len(own)).mean(), abs=0.06)
        assert row["expected"] == pytest.approx(shares.mean() * len(own), rel=0.1)


def test_favourite_genes_fool_only_the_plain_test_and_a_planted_set_is_found():
    """All miRNAs prefer the same hundred genes, as the literature does."""
    rng = np.random.default_rng(0)
    weights = np.r_[np.full(100, 30.0), np.ones(1900)]
    targets = links(rng, "mirna", rng.integers(5, 60, 300), weights)
    sets = links(rng, "term", [60] * 40, weights)
    sets = sets[sets["gene"].isin(targets["gene"])]
    lists = [set(rng.choice(targets["mirna"].unique(), 12, replace=False)) for _ in range(20)]
    tables = [random_lists.against_random_lists(targets, sets, listed) for listed in lists]
    assert sum((table["fdr"] < 0.05).any() for table in tables) <= 2
    assert all((table["fdr_plain"] < 0.05).sum() > 20 for table in tables)

    planted = targets[targets["mirna"].isin(lists[0])].groupby("mirna").tail(3)[["gene"]]
    sets = pd.concat([sets, planted.drop_duplicates().assign(term="planted")])
    table = random_lists.against_random_lists(targets, sets, lists[0])
    assert table.index[table["fdr"] < 0.05].tolist() == ["planted"]
