"""Splits, negatives, metrics and similarities, against values worked out by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from mirlink.core.errors import InputError
from mirlink.core.graph import Benchmark, Graph
from mirlink.core.schema import IS_A, MIRNA_DISEASE, RELATIONS
from mirlink.gnn.eval import metrics, protocols
from mirlink.gnn.graph import negatives, profiles, similarity
from mirlink.gnn.graph.links import Links
from mirlink.loaders.datasets import circrna_drug
from mirlink.loaders.vocabularies.attributes import annotate

from support.graphs import random_graph, whole_network

MIRNA_MRNA = RELATIONS["mirna-mrna"]


def pairs(links):
    return set(zip(links.heads.tolist(), links.tails.tolist(), strict=True))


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
    assert not set(zip(heads, tails, strict=True)) & pairs(split.known)
    assert split.known.shape == Links.of(benchmark.graph, MIRNA_DISEASE).shape
    assert tails.tolist() == split.test.tails.tolist()


def test_folds_test_each_link_once(benchmark):
    folded = replace(benchmark, folds=5, uniform_negatives=True)
    tests = [pairs(protocols.paper(folded, fold).test) for fold in range(5)]
    assert (
        sum(map(len, tests)) == len(set.union(*tests)) == len(benchmark.graph.edges[MIRNA_DISEASE])
    )


def test_matched_negatives_are_near_in_degree(benchmark):
    split, random = protocols.paper(benchmark, 0), np.random.default_rng(0)
    degrees = split.train.head_degrees.numpy()

    def gap(sampler):
        heads, _ = sampler(split.test, split.known, split.train, random)
        return np.abs(degrees[heads] - degrees[split.test.heads.numpy()]).mean()

    assert gap(negatives.matched) < gap(negatives.same_tail) / 2


def papers(graph, links, relation=MIRNA_DISEASE):
    """The links as plain data: each pair of ids with its PMIDs."""
    heads = graph.nodes[relation.head].index[links.heads.numpy()]
    tails = graph.nodes[relation.tail].index[links.tails.numpy()]
    cited = links.citations.columns.split(links.citations.lengths.tolist())
    return {(h, t): pmids.tolist() for h, t, pmids in zip(heads, tails, cited, strict=True)}


def table_before(edges, pmid, undated=True):
    """The slow and obvious cut in time."""
    return {
        (head, tail): [paper for paper in pmids if paper < pmid]
        for head, tail, pmids in edges.itertuples(index=False)
        if (min(pmids) < pmid if pmids else undated)
    }


@pytest.mark.parametrize("undated", [True, False])
def test_a_temporal_split_cuts_all_evidence_at_one_pmid(benchmark, undated):
    split, edges = protocols.temporal(benchmark, 0, undated), benchmark.graph.edges
    cut, inner = int(split.test.first_pmids.min()), int(split.validation.first_pmids.min())
    assert papers(split.graph, split.seen) == table_before(edges[MIRNA_DISEASE], cut, undated)
    assert papers(split.graph, split.train) == table_before(edges[MIRNA_DISEASE], inner, undated)
    side = papers(split.graph, Links.of(split.graph, MIRNA_MRNA), MIRNA_MRNA)
    assert side == table_before(edges[MIRNA_MRNA], cut, undated)
    assert len(split.graph.edges[IS_A]) == 30
    dated = edges[MIRNA_DISEASE]["pmids"].map(bool).sum()
    assert len(split.test) == pytest.approx(dated / 5, abs=1)


@settings(max_examples=20)
@given(st.integers(1, 10_000))
def test_a_step_back_in_time_shows_no_later_edge_or_paper(benchmark, pmid):
    graph, network = benchmark.graph, whole_network(benchmark.graph, MIRNA_DISEASE)
    past = network.showing(network.tensor(np.ones(len(network.links), bool)), pmid)
    for relation, edges in graph.edges.items():
        assert papers(graph, past.edges[relation], relation) == table_before(edges, pmid)


def with_edges(benchmark, **added):
    """The benchmark with more edges, by relation, and with the nodes that they name."""
    nodes, edges = dict(benchmark.graph.nodes), dict(benchmark.graph.edges)
    for name, rows in added.items():
        relation = RELATIONS[name.replace("_", "-")]
        more = pd.DataFrame(rows, columns=["head", "tail", "pmids"])
        edges[relation] = pd.concat([edges[relation], more])
        for kind, ids in ((relation.head, more["head"]), (relation.tail, more["tail"])):
            ids = sorted({*nodes[kind].index, *ids})
            nodes[kind] = pd.DataFrame({"name": ids}, ids)
    return replace(benchmark, graph=annotate(Graph(nodes, edges), None))


def test_a_temporal_split_has_no_node_that_only_later_edges_name(benchmark):
    inner = int(protocols.temporal(benchmark, 0).validation.first_pmids.median())
    larger = with_edges(
        benchmark,
        mirna_disease=[
            ("in-test", "disease1", [10_001]),
            ("in-validation", "disease1", [inner]),
            ("undated", "disease1", []),
            ("has-a-target", "disease1", [10_002]),
            ("mirna1", "DOID:1", [10_003]),
            ("mirna1", "D000001", [10_004]),
            ("mirna1", "DOID:3", [1]),
        ],
        mirna_mrna=[("has-a-target", "mrna1", [2]), ("later-target", "later-gene", [10_005])],
        is_a=[
            ("DOID:1", "DOID:2", []),
            ("D000001", "disease0", []),
            ("D000002", "disease0", []),
            ("DOID:3", "DOID:4", []),
            ("DOID:4", "DOID:5", []),
        ],
    )
    split = protocols.temporal(larger, 0)
    nodes = {key for kind, table in split.graph.nodes.items() for key in table.index}
    nodes -= {key for table in benchmark.graph.nodes.values() for key in table.index}
    assert nodes == {"undated", "has-a-target", "D000001", "D000002", "DOID:3", "DOID:4", "DOID:5"}
    assert {("has-a-target", "disease1"), ("mirna1", "D000001")} < {
        *papers(split.graph, split.test)
    }
    assert split.left_out == 2


@pytest.mark.parametrize("protocol", ["paper", "matched", "cold-disease"])
def test_a_random_split_has_no_mirna_that_only_held_out_links_name(benchmark, protocol):
    rare = [(f"rare{n}", f"disease{n}", []) for n in range(60)]
    split = protocols.PROTOCOLS[protocol](with_edges(benchmark, mirna_disease=rare), 0)
    mirnas = split.graph.nodes["mirna"].index
    assert split.train.head_degrees.numpy()[mirnas.str.startswith("rare")].all()
    assert split.left_out > 0


def test_undated_links_are_part_of_the_past_however_many_they_are(benchmark):
    screen = [(f"screened{n}", f"disease{d}", []) for n in range(80) for d in range(60)]
    larger = with_edges(benchmark, mirna_disease=screen)
    assert protocols.most_realistic(benchmark) == protocols.most_realistic(larger) == "temporal"
    before, after = (protocols.temporal(b, 0) for b in (benchmark, larger))
    assert after.forward
    assert papers(after.graph, after.test) == papers(before.graph, before.test)
    assert len(after.train) == len(before.train) + len(screen)
    undated = Benchmark(random_graph([MIRNA_DISEASE], 0, size=30), MIRNA_DISEASE)
    assert protocols.most_realistic(undated) == "paper"


def test_a_cold_disease_takes_its_subtypes_along(benchmark):
    split, ids = protocols.cold_tails(benchmark, 0), benchmark.graph.nodes["disease"].index
    hidden = {int(key.removeprefix("disease")) for key in ids[split.test.tails.numpy()]}
    assert not set(split.test.tails.tolist()) & set(split.seen.tails.tolist())
    parents = {number for number in hidden if number % 2 == 0}
    assert parents
    assert {number + 1 for number in parents} <= hidden


@pytest.mark.parametrize("share", [1, 0.5])
def test_a_hidden_diseases_mirnas_are_hidden_for_its_subtypes_too(benchmark, share):
    split, ids = (
        protocols.hidden_node(benchmark, 0, "disease4", share),
        benchmark.graph.nodes["disease"].index,
    )
    seen = pairs(split.seen)
    assert seen == pairs(split.train + split.validation)
    assert len(split.test) == round(share * int(split.known.tail_degrees[ids.get_loc("disease4")]))
    assert not seen & {
        (head, ids.get_loc(key))
        for head in split.test.heads.tolist()
        for key in ("disease4", "disease5")
    }


def test_too_few_links_are_refused():
    with pytest.raises(InputError, match="at least 50"):
        protocols.paper(Benchmark(random_graph([MIRNA_DISEASE], 0), MIRNA_DISEASE), 0)


@given(
    st.lists(st.tuples(st.integers(0, 4), st.sampled_from(["test", "known", "open"])), min_size=1)
)
def test_ranks_are_filtered_and_ties_take_the_mean(column):
    scores, roles = map(np.array, zip(*column, strict=True))
    standing = metrics.standings(
        *(x[:, None] for x in (scores, roles == "test", roles != "open")), np.array([0])
    )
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
    test = np.arange(40)[:, None] < 4
    all_tied = metrics.standings(np.zeros((40, 1)), test, test, np.array([0]))
    assert metrics.ranking(all_tied) == pytest.approx(
        {"mrr": 1 / 19, "hits10": 0, "precision20": 0.1}
    )


def test_similarities_follow_their_equations(benchmark):
    network = whole_network(benchmark.graph, MIRNA_DISEASE)
    linked = network.links.matrix.dense().numpy()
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
