"""Novelty labels, against a slow and obvious twin. No server is needed."""

from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.core.graph import Graph
from mirlink.core.schema import CIRCRNA_DRUG, MIRNA_DISEASE
from mirlink.runs import novelty

# id: family, seeds, the family name that covers it
MIRNAS = {
    "200": ("", "AACACUG AAUACUG", "200"),
    "200a": ("mir-8", "AACACUG", "200"),
    "200b": ("mir-8", "AAUACUG", "200"),
    "429": ("mir-8", "AAUACUG", "429"),
    "lookalike": ("other", "AAUACUG", "lookalike"),
    "21": ("", "", "21"),
    "22": ("", "", "22"),
}
FAMILY = [{"200", "200a"}, {"200", "200b"}, {"200b", "429"}]
ANCESTORS = {
    "cancer": {"cancer": 0},
    "lung": {"lung": 0, "cancer": 1},
    "liver": {"liver": 0, "cancer": 1},
    "nsclc": {"nsclc": 0, "lung": 1, "cancer": 2},
}
PAIRS = list(product(MIRNAS, ANCESTORS))


def nodes(ids, **columns):
    return pd.DataFrame({"name": [*ids], "term": [*ids]} | columns, [*ids])


def pairs(rows, *more):
    return pd.DataFrame(rows, columns=["head", "tail", *more])


family, seeds, umbrella = zip(*MIRNAS.values(), strict=True)
RELATIVES = novelty.Relatives.of(
    Graph(
        {
            "mirna": nodes(MIRNAS, family=family, seeds=seeds, umbrella=umbrella),
            "disease": nodes(ANCESTORS, ancestors=[*ANCESTORS.values()]),
        },
        {},
    ),
    MIRNA_DISEASE,
)


def labelled(known=(), reported=None, asked=PAIRS):
    reports = pairs([(*pair, sorted(s)) for pair, s in (reported or {}).items()], "sources")
    still_open = novelty.still_open(RELATIVES, pairs(asked), pairs([*known]))
    rows = novelty.label(RELATIVES, still_open, pairs([*known]), reports)
    return {
        (head, tail): (label, sources, None if pd.isna(kinship) else kinship)
        for head, tail, label, sources, kinship in rows.to_numpy()
    }


def obvious(pair, known, reported):
    mirna, disease = pair
    related = {
        "pair": lambda m, d: (m, d) == pair,
        "subtype": lambda m, d: m == mirna and disease in ANCESTORS[d],
        "parent": lambda m, d: m == mirna and ANCESTORS[disease].get(d) == 1,
        "family": lambda m, d: {m, mirna} in FAMILY and disease in ANCESTORS[d],
    }
    sources = {
        kinship: sorted({s for link, names in reported.items() if holds(*link) for s in names})
        for kinship, holds in related.items()
    }
    exact = sources["pair"], "pair" if sources["pair"] else None
    for label, kinship in (
        ("for subtype", "subtype"),
        ("for parent", "parent"),
        ("in family", "family"),
    ):
        if any(related[kinship](*link) for link in known):
            return f"known {label}", *exact
        if sources["pair"]:
            return "reported", *exact
    return next(
        (("reported", s, kinship) for kinship, s in sources.items() if s), ("novel", [], None)
    )


links = st.sampled_from(PAIRS)


@given(
    st.sets(links, max_size=5),
    st.dictionaries(links, st.sets(st.sampled_from("abc"), min_size=1), max_size=5),
)
def test_labels_match_the_definition(known, reported):
    expected = {pair: obvious(pair, known, reported) for pair in PAIRS if pair not in known}
    assert labelled(known, reported) == expected


@given(st.sets(links, max_size=8), links)
def test_only_the_links_around_a_pair_bear_on_it(known, pair):
    heads, tails = RELATIVES.around(pairs([pair]))
    near = {(head, tail) for head, tail in known if head in heads and tail in tails}
    assert labelled(near, asked=[pair]) == labelled(known, asked=[pair])


@pytest.mark.parametrize(
    ("known", "label"),
    [
        (("200b", "nsclc"), "known for subtype"),
        (("200b", "cancer"), "known for parent"),
        (("200", "lung"), "known in family"),
        (("429", "nsclc"), "known in family"),
        (("200a", "lung"), "novel"),
        (("lookalike", "lung"), "novel"),
        (("200b", "liver"), "novel"),
    ],
)
def test_what_counts_as_a_related_name(known, label):
    assert labelled([known])["200b", "lung"] == (label, [], None)


def test_pairs_of_nodes_that_have_gone_are_left_out():
    assert [*labelled(asked=[("gone", "lung"), ("21", "gone"), ("21", "lung")])] == [("21", "lung")]
    assert labelled(asked=[]) == {}
    nobody = novelty.Relatives.of(Graph({}, {}), MIRNA_DISEASE)
    assert nobody.around(pairs(PAIRS)) == ([], [])
    assert novelty.still_open(nobody, pairs(PAIRS), pairs([])).empty
    assert novelty.label(nobody, pairs([]), pairs([]), pairs([], "sources")).empty


def test_a_task_with_no_tree_and_no_families():
    graph = Graph({"circrna": nodes(["c1", "c2"]), "drug": nodes(["d"])}, {})
    relatives, asked = novelty.Relatives.of(graph, CIRCRNA_DRUG), pairs([("c1", "d"), ("c2", "d")])
    rows = novelty.label(relatives, asked[1:], asked[:1], pairs([], "sources"))
    assert rows[["head", "novelty"]].to_numpy().tolist() == [["c2", "novel"]]
