"""TargetScan, Reactome and GO, under today's gene symbols."""

import pytest

from mirlink.studying.io import gene_sets

pytestmark = pytest.mark.slow


def test_targets_are_filed_by_seed_under_current_symbols(data):
    targets = gene_sets.targetscan(data)
    assert {"COL1A1", "COL3A1", "DNMT3A"} <= set(targets["gene"][targets["seed"] == "AGCACCA"])
    genes = set(targets["gene"])
    assert {"NEXMIF", "CCN2"} <= genes
    assert not {"KIAA2022", "CTGF"} & genes
    assert not targets.duplicated(["seed", "gene"]).any()


def test_pathways_come_from_both_files(data):
    sets = gene_sets.pathways(data).set_index("id")
    assert set(sets.loc["R-HSA-162699", "gene"]) == {"DPM1", "DPM2", "DPM3"}
    assert sets.loc["GO:0000002"].iloc[0].tolist()[:2] == ["GO", "mitochondrial genome maintenance"]
