"""Mature strands, probes for several miRNAs and withdrawn miRNAs, against miRBase's own files."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.core.graph import Graph
from mirlink.core.names.resolver import Status
from mirlink.loaders.vocabularies.attributes import annotate

STRANDS = {
    "hsa-miR-21-3p": "miR-21-3p;MIMAT0004494;miR-21*;hsa-miR-21-star_st;hsa-miR-21#;Hsa-Mir-21_3p*",
    "hsa-miR-21-5p": "MIMAT0000076_st;mature,MIMAT0000076;Hsa-Mir-21_5p;hsa-miR-21-5p_477975_mir",
    "hsa-miR-126-5p": "miR-126*;Hsa-Mir-126-v1_5p",
    "hsa-miR-146a-5p": "hsa-miR-146a-5p|0.012;hsa-miR-146a-5p (+++ See note below)",
    "hsa-miR-210-5p": "miR-210*",
    "hsa-miR-16-5p": "hsa-miR-16-2-5p",
    "hsa-miR-29b-1-5p": "hsa-miR-29b-1*;Hsa-Mir-29-P2a_5p",
    "hsa-miR-200a-3p": "Hsa-Mir-8-P1a_3p",
    "hsa-miR-107": "MIMAT0000104;miR-107-3p",
}


@pytest.mark.parametrize("mature", STRANDS)
def test_a_name_for_one_strand_gives_it(resolver, mature):
    [row] = resolver.matures[resolver.matures["mature"] == mature].itertuples()
    for name in STRANDS[mature].split(";"):
        found = resolver.resolve("mirna", name)
        assert (found.node, found.arm, found.mature) == (row.mirna, row.arm, mature), name


@pytest.mark.parametrize(
    ("name", "gene", "as_mature"),
    [
        ("hsa-miR-21", "hsa-mir-21", "hsa-miR-21-5p"),
        ("hsa-miR-21 (+++ See Message Below)", "hsa-mir-21", "hsa-miR-21-5p"),
        ("hsa-miR-126", "hsa-mir-126", "hsa-miR-126-3p"),
        ("hsa-let-7a", "hsa-let-7a", "hsa-let-7a-5p"),
        ("hsa-miR-425", "hsa-mir-425", "hsa-miR-425-5p"),
        ("hsa-miR-422b", "hsa-mir-378a", "hsa-miR-378a-3p"),
        ("hsa-miR-146", "hsa-mir-146", "hsa-miR-146a-5p"),
        ("hsa-miR-451a", "hsa-mir-451a", "hsa-miR-451a"),
        ("hsa-miR-142", "hsa-mir-142", None),
        ("hsa-mir-21", "hsa-mir-21", None),
        ("hsa-let-7a-1", "hsa-let-7a", None),
        ("MI0000077", "hsa-mir-21", None),
        ("Hsa-Mir-29-P1b", "hsa-mir-29c", None),
        ("Hsa-Mir-459_pre", "hsa-mir-802", None),
        ("miR-21-5p/3p", "hsa-mir-21", None),
    ],
)
def test_a_bare_name_is_a_gene_unless_it_is_read_as_a_mature_one(resolver, name, gene, as_mature):
    found = resolver.resolve("mirna", name)
    assert (found.node, found.arm, resolver.as_mature(name).mature) == (gene, None, as_mature)


@pytest.mark.parametrize(
    ("probe", "matures"),
    [
        ("miR-29b-3p/29c-3p", "miR-29b-3p miR-29c-3p"),
        ("hsa-miR-20a-5p+hsa-miR-20b-5p|0", "miR-20a-5p miR-20b-5p"),
        ("MIMAT0000232, MIMAT0004563", "miR-199a-3p miR-199b-3p"),
        ("hsa-let-7a-5p/7c-5p", "let-7a-5p let-7c-5p"),
        ("miR-29a/b/c-3p", "miR-29a-3p miR-29b-3p miR-29c-3p"),
        ("hsa-miR-17* /// hsa-miR-20a-5p", "miR-17-3p miR-20a-5p"),
        ("miR-21-5p/3p", "miR-21-5p miR-21-3p"),
        ("Hsa-Mir-17-P1a_5p/Hsa-Mir-17-P1b_5p", "miR-17-5p miR-106a-5p"),
    ],
)
def test_a_probe_keeps_all_its_members(resolver, probe, matures):
    assert [m.mature for m in resolver.members(probe)] == [f"hsa-{m}" for m in matures.split()]


@given(
    rows=st.lists(st.integers(0, 2600), min_size=1, max_size=4, unique=True),
    column=st.sampled_from(["mature", "accession"]),
    joiner=st.sampled_from(["/", "+", ", ", ";", " /// "]),
)
def test_any_strands_joined_come_apart_again(resolver, rows, column, joiner):
    strands = resolver.matures.drop_duplicates("mature", keep=False).iloc[rows]
    found = resolver.members(joiner.join(strands[column]), as_mature=True)
    assert [[m.node, m.arm, m.mature] for m in found] == (
        strands[["mirna", "arm", "mature"]].to_numpy().tolist()
    )


def test_the_table_agrees_with_the_fasta_file_and_the_genome(resolver, data):
    lines = data.path("mirbase/mature.fa").read_text().splitlines()
    fasta = {head.split()[0][1:]: seq for head, seq in zip(lines[::2], lines[1::2], strict=True)}
    table = resolver.matures.drop_duplicates("mature").set_index("mature")
    assert table["sequence"].to_dict() == {k: v for k, v in fasta.items() if k.startswith("hsa-")}
    assert table.loc["hsa-miR-21-5p", ["seed", "mouse"]].tolist() == ["AGCUUAU", "mmu-miR-21a-5p"]
    assert table.loc["hsa-miR-424-5p", "mouse"] == "mmu-miR-322-5p"

    genome = pd.read_csv(data.path("mirbase/hsa.gff3"), sep="\t", comment="#", header=None)
    genome["middle"] = (genome[3] + genome[4]) * genome[6].map({"+": 1, "-": -1})
    hairpin = genome["middle"].where(genome[2] != "miRNA").ffill()
    genome["arm"] = (genome["middle"] < hairpin).map({True: "5p", False: "3p"})
    arms = genome.groupby(genome[8].str.extract("Name=([^;]+)")[0])["arm"].agg(set)
    unnamed = table[~table.index.str.endswith("p") & table.index.isin(arms.index)]
    assert len(unnamed) > 800
    assert [name for name, arm in unnamed["arm"].items() if arm not in arms[name]] == []


@pytest.mark.parametrize("name", ["miR-720", "hsa-miR-720_st", "MIMAT0005954", "MI0006654"])
def test_a_withdrawn_mirna_is_called_so_and_keeps_its_node(resolver, name):
    found = resolver.resolve("mirna", name)
    assert (found.status, found.node, found.candidates) == (Status.WITHDRAWN, "hsa-mir-720", ())


def test_a_former_hairpin_is_no_family_in_a_list_of_hairpins(resolver):
    names = ["hsa-mir-151", "hsa-mir-365-2", "hsa-mir-21", "hsa-mir-200"]
    found = [resolver.as_hairpin(name).node for name in names]
    assert found == ["hsa-mir-151a", "hsa-mir-365b", "hsa-mir-21", "hsa-mir-200"]


def test_a_later_release_of_mirgenedb_puts_its_whole_family_in_doubt(resolver):
    names = ["Hsa-Mir-29-P1b_3p", "Hsa-Mir-8-P1a_3p", "Hsa-Mir-21_5p"]
    assert resolver.renamed_paralogues(names) == []
    assert resolver.renamed_paralogues([*names, "Hsa-Mir-29-P1d_3p"]) == [
        "Hsa-Mir-29-P1b_3p",
        "Hsa-Mir-29-P1d_3p",
    ]


def test_seeds_are_those_of_the_guide_strands(resolver):
    """miR-200a and miR-200b share a family and their passengers' seed, but not their guides'."""
    ids = ["hsa-mir-200", "hsa-mir-200a", "hsa-mir-200b", "hsa-mir-720"]
    graph = annotate(Graph({"mirna": pd.DataFrame({"name": ids}, ids)}, {}), resolver)
    assert graph.nodes["mirna"]["seeds"].tolist() == ["AACACUG AAUACUG", "AACACUG", "AAUACUG", ""]
