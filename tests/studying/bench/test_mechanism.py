"""A strand's targets, and the pathways that they share."""

import pandas as pd

from mirlink.studying.bench import mechanism

STRANDS = pd.DataFrame(
    {"mirna": "m", "arm": ["5p", "3p"], "mature": ["m-5p", "m-3p"], "seed": ["AAA", "CCC"]}
)


def test_a_target_is_its_own_arms_and_no_screens():
    rows = [
        ("ONCE", "5p", 1, "known", "qPCR"),
        ("TWICE", "5p", 2, "known", "qPCR"),
        ("TWICE", "5p", 2, "known", "reporter assay"),
        ("TWICE", "5p", 3, "known", None),
        ("OTHER", "3p", None, "known", None),
        ("OTHER_LOCUS", "5p", 7, "known", None),
        ("ARMLESS", None, 4, "known", "qPCR"),
        ("SCREENED", "5p", 5, "known", "screen"),
        ("LISTED", "5p", 6, "reported", None),
    ]
    reports = pd.DataFrame(rows, columns=["tail", "arm", "pmid", "tier", "kind"]).assign(head="m")
    reports["named"] = reports["tail"].map({"ONCE": "m-5p", "OTHER_LOCUS": "m-2-5p"})
    assert mechanism.validated(
        STRANDS.assign(name=STRANDS["mature"]), reports
    ).to_numpy().tolist() == [
        ["m-5p", "TWICE", 2, [2, 3]],
        ["m-5p", "ONCE", 1, [1]],
        ["m-3p", "OTHER", 0, []],
    ]


def test_predicted_targets_are_apart_from_validated_ones():
    sites = pd.DataFrame(
        {"seed": "AAA", "gene": ["WEAK", "SHOWN", "STRONG"], "score": [-0.1, -0.5, -0.9]}
    )
    shown = pd.DataFrame({"mature": ["m-5p", "m-3p"], "gene": ["SHOWN", "WEAK"]})
    assert mechanism.predicted(STRANDS, sites, shown)["gene"].tolist() == ["STRONG", "WEAK"]


def test_pathways_are_specific_shared_and_not_repeated():
    sets = {"huge": ("ABCD", 300), "wide": ("ABC", 40), "narrow": ("ABC", 20), "part": ("AB", 10)}
    sets |= {"pair": ("CD", 30), "single": ("D", 15)}
    pathways = pd.DataFrame(
        [
            ("Reactome", name, gene)
            for name, (genes, rest) in sets.items()
            for gene in [*genes, *map(str, range(rest))]
        ],
        columns=["database", "pathway", "gene"],
    )
    found = mechanism.shared_pathways(pd.DataFrame({"mature": "m-5p", "gene": [*"ABCD"]}), pathways)
    assert found.to_numpy().tolist() == [["m-5p", "narrow", [*"ABC"]], ["m-5p", "pair", [*"CD"]]]
