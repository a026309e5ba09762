"""The strand to order, and its level in a disease's tissue, on the real atlases."""

import csv
import statistics

import pytest

from mirlink.loaders import own_tables
from mirlink.studying.bench import patients, strand, tissue
from mirlink.studying.bench.disease_tree import DiseaseTree
from mirlink.studying.io import tcga

GUIDES = ["hsa-miR-126-3p", "hsa-miR-21-5p", "hsa-miR-29b-3p", "hsa-miR-143-3p", "hsa-miR-145-5p"]


@pytest.fixture(scope="module")
def atlas(data):
    return tissue.atlas(data)


def strands(resolver, atlas, where):
    return strand.ranked(resolver, atlas, where).set_index("mature")


def rows_of(data, name):
    with data.path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("where", ["lung", "brain", "heart", "liver", "breast", None])
def test_the_well_known_guides_dominate(resolver, atlas, where):
    found = strands(resolver, atlas, where)
    assert found.loc[GUIDES, "dominant"].all()
    assert (found.groupby("mirna")["dominant"].sum() == 1).all()


def test_without_an_atlas_the_known_guide_is_chosen(resolver):
    assert strands(resolver, tissue.NO_ATLAS, None).loc[GUIDES, "dominant"].all()


def test_the_tissue_can_change_the_strand(resolver, atlas):
    assert strands(resolver, atlas, "lung").loc["hsa-miR-142-3p", "dominant"]
    assert strands(resolver, atlas, "blood").loc["hsa-miR-142-5p", "dominant"]


def test_what_a_buyer_must_know_of_a_strand(resolver, atlas):
    found = strands(resolver, atlas, "lung")
    assert found.loc["hsa-miR-21-5p", "sequence"] == "UAGCUUAUCAGACUGAUGUUGA"
    assert found.loc["hsa-miR-126-3p", "other_arm"] == "hsa-miR-126-5p"
    assert found.loc[["hsa-miR-21-5p", "hsa-miR-143-3p"], "other_arm"].isna().all()
    assert found.loc["hsa-miR-199b-3p", "same_sequence_as"] == "hsa-miR-199a-3p"
    assert found.loc["hsa-miR-199b-3p", "other_arm"] == "hsa-miR-199b-5p"
    in_mouse = found.loc[["hsa-miR-21-5p", "hsa-miR-155-5p", "hsa-miR-613"], "same_in_mouse"]
    assert in_mouse.tolist() == ["identical", "same seed", "not in the mouse"]


def test_levels_and_specificity_are_the_files(data, atlas):
    [row] = [
        r
        for r in rows_of(data, "atlas/TissueAtlas2_by_tissue.csv")
        if r["miRNA"] == "hsa-miR-122-5p"
    ]
    levels = [float(level) for name, level in row.items() if name != "miRNA"]
    found = tissue.expression(atlas, "brain").loc["hsa-miR-122-5p"]
    assert found["tissue_level"] == pytest.approx(float(row["brain"]))
    assert found["tissue_specificity"] == pytest.approx(
        sum(1 - x / max(levels) for x in levels) / 22
    )
    assert found["top_tissue"] == "liver"

    [row] = [
        r
        for r in rows_of(data, "atlas/miRmine-tissues.csv")
        if r["Mature miRNA ID"] == "hsa-miR-375"
    ]
    in_breast = statistics.median(float(x) for name, x in row.items() if "(Breast)" in name)
    assert atlas.loc["hsa-miR-375-3p", "breast"] == pytest.approx(in_breast)


@pytest.mark.parametrize(
    ("mature", "where", "status"),
    [
        ("hsa-miR-122-5p", "brain", "another tissue's"),
        ("hsa-miR-122-5p", "liver", "enriched"),
        ("hsa-miR-124-3p", "brain", "enriched"),
        ("hsa-miR-1-3p", "lung", "another tissue's"),
        ("hsa-miR-1-3p", "heart", "enriched"),
        ("hsa-miR-143-3p", "brain", "expressed"),
        ("hsa-miR-372-3p", "lung", "barely expressed"),
    ],
)
def test_a_tissues_own_mirnas_are_told_from_traces(atlas, mature, where, status):
    assert tissue.expression(atlas, where).loc[mature, "tissue_status"] == status


def test_with_no_tissue_nothing_is_called_absent(atlas):
    assert tissue.expression(atlas, None)[["tissue_level", "tissue_status"]].isna().all(axis=None)


def test_diseases_reach_their_tissue_and_cohort(resolver):
    diseases = resolver.vocabulary("disease")
    tree = DiseaseTree(diseases.terms["parents"].explode().dropna().items(), diseases.names)
    expected = {
        "Parkinson's disease": ("brain", None),
        "glioblastoma": ("brain", None),
        "idiopathic pulmonary fibrosis": ("lung", None),
        "lung adenocarcinoma": ("lung", "LUAD"),
        "small cell lung cancer": ("lung", None),
        "hepatocellular carcinoma": ("liver", "LIHC"),
        "breast cancer": ("breast", "BRCA"),
        "prostate cancer": ("prostate", "PRAD"),
        "myocardial infarction": ("heart", None),
        "pulmonary hypertension": ("lung", None),
        "diabetic retinopathy": ("eye", None),
        "inflammation": (None, None),
    }
    terms = {name: resolver.resolve("disease", name).node for name in expected}
    assert expected == {
        name: (tissue.of_disease(tree.named_ancestors(term)), patients.cohort_of(term, resolver))
        for name, term in terms.items()
    }


def test_the_labelled_tables_name_real_diseases(resolver):
    names = set(resolver.vocabulary("disease").names.values())
    tissues = own_tables.labelled("mirlink.studying.bench", "disease_tissues.tsv")
    assert [name for name, _ in tissues if name not in names] == []
    cohorts = own_tables.labelled("mirlink.studying.bench", "cohort_cancers.tsv")
    terms = [(resolver.resolve("disease", name).node, code) for name, code in cohorts]
    assert [(term, patients.cohort_of(term, resolver)) for term, _ in terms] == terms
    assert {term for term, _ in terms} <= resolver.vocabulary("disease").names.keys()
    assert {code for _, code in cohorts} == tcga.COHORTS.keys()
