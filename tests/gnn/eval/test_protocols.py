"""Splits, negatives, metrics and similarities, against values worked out by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from mirlink.core.errors import InputError
from mirlink.core.graph import Benchmark
from mirlink.core.schema import IS_A, MIRNA_DISEASE, RELATIONS
from mirlink.gnn.eval import metrics, protocols
from mirlink.gnn.graph import negatives, profiles, similarity
from mirlink.gnn.graph.links import Links
from mirlink.loaders.datasets import circrna_drug
from mirlink.loaders.vocabularies.attributes import annotate

from support.graphs import random_graph, whole_network

MIRNA_MRNA = RELATIONS["mirna-mrna"]


def pairs(links):
    return set(zip(links.heads, links.tails, strict=True))


@pytest.fixture(scope="module")
def benchmark():
    """Most edges cite papers, and each even disease is the parent of the next."""
    random = np.random.default_rng(0)
    graph = random_graph([MIRNA_DISEASE, MIRNA_MRNA], 0, size=60, density=0.15)
    edges = {
        relation: table.assign(
            pmids=[sorted(random.choice(9999, random.integers(4), False) + 1) for _ in table.index]
        )
        for relation, table in graph.edges.items()
    }
    tree = [(f"disease{n + 1}", f"disease{n}", []) for n in range(0, 60, 2)]
    edges[IS_A] = pd.DataFrame(tree, columns=["head", "tail", "pmids"])
    return Benchmark(annotate(replace(graph, edges=edges), None), MIRNA_DISEASE)


@pytest.mark.parametrize("protocol", protocols.PROTOCOLS)
def test_the_parts_are_disjoint_and_negatives_are_unknown(protocol, benchmark):
    split = protocols.PROTOCOLS[protocol](benchmark, 1)
    parts = [pairs(links) for links in (split.train, split.validation, split.test)]
    assert all(parts)
    assert sum(map(len, parts)) == len(set.union(*parts))
    heads, tails = split.sampler(split.test, split.known, split.train, np.random.default_rng(0))
    assert not set(zip(heads, tails, strict=True)) & pairs(Links.of(benchmark.graph, MIRNA_DISEASE))
    assert tails.tolist() == split.test.tails.tolist()


def test_folds_test_each_link_once(benchmark):
    tests = [pairs(protocols.paper(replace(benchmark, folds=5), fold).test) for fold in range(5)]
    assert (
        sum(map(len, tests)) == len(set.union(*tests)) == len(benchmark.graph.edges[MIRNA_DISEASE])
    )


def test_matched_negatives_are_near_in_degree(benchmark):
    split, random = protocols.paper(benchmark, 0), np.random.default_rng(0)
    degrees = split.train.head_degrees

    def gap(sampler):
        heads, _ = sampler(split.test, split.known, split.train, random)
        return np.abs(degrees[heads] - degrees[split.test.heads]).mean()

    assert gap(negatives.matched) < gap(negatives.same_tail) / 2


@pytest.mark.parametrize("undated", [True, False])
def test_a_temporal_split_cuts_all_evidence_at_one_pmid(benchmark, undated):
    split = protocols.temporal(benchmark, 0, undated)
    cut, seen = split.test.first_pmids.min(), split.seen
    assert 0 < seen.first_pmids.min() <= seen.citations.indices.max() < cut
    assert split.train.citations.indices.max() < split.validation.first_pmids.min()
    side = split.graph.edges[MIRNA_MRNA]["pmids"]
    assert side.explode().max() < cut
    assert (side.map(len) == 0).any() == undated
    assert len(split.graph.edges[IS_A]) == 30


def test_a_cold_disease_takes_its_subtypes_along(benchmark):
    split, ids = protocols.cold_tails(benchmark, 0), benchmark.graph.nodes["disease"].index
    hidden = {int(key.removeprefix("disease")) for key in ids[split.test.tails]}
    assert not set(split.test.tails) & set((split.train + split.validation).tails)
    parents = {number for number in hidden if number % 2 == 0}
    assert parents
    assert {number + 1 for number in parents} <= hidden


@pytest.mark.parametrize("share", [1, 0.5])
def test_a_hidden_diseases_mirnas_are_hidden_for_its_subtypes_too(benchmark, share):
    split, ids = (
        protocols.hidden_node(benchmark, 0, "disease4", share),
        benchmark.graph.nodes["disease"].index,
    )
    seen = pairs(split.train + split.validation)
    assert len(split.test) == round(share * split.known.tail_degrees[ids.get_loc("disease4")])
    assert not seen & {
        (head, ids.get_loc(key)) for head in split.test.heads for key in ("disease4", "disease5")
    }


def test_too_few_links_are_refused():
    with pytest.raises(InputError, match="at least 50"):
        protocols.paper(Benchmark(random_graph([MIRNA_DISEASE], 0), MIRNA_DISEASE), 0)


@given(
    st.lists(st.tuples(st.integers(0, 4), st.sampled_from(["test", "known", "open"])), min_size=1)
)
def test_ranks_are_filtered_and_ties_take_the_mean(column):
    scores, roles = map(np.array, zip(*column, strict=True))
    standing = metrics.standings(scores.astype(np.float32), roles == "test", roles != "open")
    for head, rank in zip(standing["head"], standing["rank"], strict=True):
        assert rank == rankdata(-np.r_[scores[head], scores[roles == "open"]])[0]


def test_metrics_of_a_worked_example():
    found = metrics.separation(np.array([0.9, 0.8, 0.3, 0.2]), np.array([0.7, 0.25, 0.1, 0.0]), 0.5)
    assert found == pytest.approx(
        {
            "auc": 13 / 16,
            "ap": (1 + 1 + 3 / 4 + 4 / 6) / 4,
            "accuracy": 5 / 8,
            "precision": 2 / 3,
            "recall": 1 / 2,
            "specificity": 3 / 4,
            "f1": 4 / 7,
        }
    )
    test = np.arange(40) < 4
    all_tied = metrics.standings(np.zeros(40), test, test).assign(tail=0)
    assert metrics.ranking(all_tied) == pytest.approx(
        {"mrr": 1 / 19, "hits10": 0, "precision20": 0.1}
    )


def test_similarities_follow_their_equations(benchmark):
    network = whole_network(benchmark.graph, MIRNA_DISEASE)
    linked = network.links.matrix.toarray()
    bandwidth = 1 / (linked**2).sum(axis=1).mean()
    gaussian = np.exp(-bandwidth * ((linked[:, None] - linked) ** 2).sum(axis=2))
    np.testing.assert_allclose(profiles.gaussian(network, "mirna"), gaussian, rtol=1e-4)

    parent, child, other = network.nodes["disease"].index.get_indexer(
        ["disease0", "disease1", "disease2"]
    )
    assert similarity.semantic(network, "disease")[child, [parent, child, other]] == pytest.approx(
        [1.5 / 2.5, 1, 0]
    )
    common, rare = -np.log(2 / 60), -np.log(1 / 60)
    assert similarity.semantic_by_rarity(network, "disease")[child, parent] == pytest.approx(
        2 * common / (2 * common + rare)
    )


def test_similarities_from_sequences_and_smiles():
    assert circrna_drug.sequence_similarity({"a": "ACGU", "b": "acct"})[0, 1] == pytest.approx(
        1 - 2 / 8
    )
    tanimoto = circrna_drug.structure_similarity({"ethanol": "CCO", "again": "OCC", "ethane": "CC"})
    assert tanimoto[0].tolist() == pytest.approx([1, 1, 1 / 3])
    with pytest.raises(InputError, match="SMILES of broken"):
        circrna_drug.structure_similarity({"broken": "C(("})
