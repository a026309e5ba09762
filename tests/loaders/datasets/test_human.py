"""What `human` makes of the pinned files, before any of it is stored."""

import pandas as pd
import pytest

from mirlink.core.reports import Report
from mirlink.core.schema import IS_A, MIRNA_DISEASE, RELATIONS
from mirlink.loaders.datasets import catalogue

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def parsed(data, resolver):
    return catalogue.read("human", data, resolver)


@pytest.fixture(scope="module")
def graph(parsed):
    return parsed.contribution.graph()


@pytest.fixture(scope="module")
def reports(parsed):
    """Every report as a row, under its source and release."""
    rows = [
        (origin.source, origin.release, *pair, *report)
        for origin, pairs in parsed.contribution.reports.items()
        for pair, found in pairs.items()
        for report in found
    ]
    table = pd.DataFrame(rows, columns=["source", "release", "head", "tail", *Report._fields])
    return table.set_index(["source", "release"]).sort_index()


def test_every_row_of_every_provider_is_accounted_for(parsed):
    report = parsed.report
    assert (report["rows"] == report[["loaded", "duplicates", "skipped"]].sum(axis=1)).all()
    assert len(parsed.skipped) == report["skipped"].sum()
    assert report.groupby("source")["rows"].sum().drop(["zou", "disease-tree"]).to_dict() == {
        "hmdd": 35_547 + 24_589,
        "mircancer": 9080,
        "timely": 69_602,
        "dbdemc": 7616 + 13_289,
        "mir2disease": 2902,
        "mirtarbase": 13_866 + 9180,
        "mirnet": 2513,
        "sm2mir": 4989,
        "ncdr": 5661,
        "lncrnadisease": 10_564,
        "circ2disease": 273,
        "circr2disease": 739,
        "disgenet": 26_522,
    }
    assert any("332884301" in notice for notice in parsed.notices)


def test_each_release_has_a_version_of_its_own(parsed):
    origins = {(origin.source, origin.release): origin for origin in parsed.contribution.reports}
    versions = {catalogue.version(origin) for origin in origins.values()}
    assert len(versions - {source for source, _ in origins}) == len(origins)


def test_the_known_graph(graph):
    assert graph.edges.keys() == set(RELATIONS.values()) - {RELATIONS["circrna-drug"]}
    assert 31_000 < len(graph.edges[MIRNA_DISEASE]) < 36_000
    assert not graph.edges[RELATIONS["disease-mrna"]]["tail"].str.match(r"MIR\d").any()
    assert not graph.nodes["mirna"].index.str.match("mmu-|rno-|ath-").any()
    assert len(graph.edges[IS_A]) > 7000


@pytest.mark.parametrize("release", ["v3.2", "2019-2023"])
def test_hmdds_diseases_reach_an_id(reports, release):
    assert reports.loc["hmdd", release]["tail"].str.match(r"D\d|DOID:").mean() >= 0.95


def test_the_later_table_loses_few_rows(parsed):
    assert parsed.skipped["file"].str.endswith("Dataset_miRExplorer.xlsx").sum() < 0.04 * 24_589


def test_the_later_table_agrees_with_timely_on_its_main_diseases(reports):
    """Both were made from HMDD v4, by different people. A disease that is mislabelled fails."""
    later = reports.loc["hmdd", "2019-2023"].groupby("tail")["head"].agg(set)
    timely = reports.loc["timely"].groupby("tail")["head"].agg(set)
    main = [term for term in later.index if len(later[term]) >= 100 and term in timely]
    assert len(main) > 40
    assert [term for term in main if len(later[term] & timely[term]) < len(later[term]) / 2] == []


def test_hmdds_findings(reports):
    found = reports.loc["hmdd", "v3.2"]
    assert found["year"].between(2002, 2020).all()
    assert found["direction"].count() >= 7599
    assert (found["kind"] == "perturbation").sum() == pytest.approx(6667, abs=5)
    assert found.loc[found["kind"] == "perturbation", "effect"].count() > 2000
    assert found.loc[found["kind"] != "perturbation", "effect"].count() <= 1  # Misses the join.


def test_signs_agree_with_the_best_known_mirnas(reports):
    def commonest(source, field, mirna):
        found = reports.loc[source]
        return found.loc[found["head"] == mirna, field].mode().item()

    for source in ("hmdd", "mircancer", "mir2disease"):
        assert commonest(source, "direction", "hsa-mir-21") == "up"
        assert commonest(source, "direction", "hsa-mir-145") == "down"
    assert commonest("ncdr", "direction", "hsa-mir-21") == "up"
    assert commonest("hmdd", "effect", "hsa-mir-21") == "promotes"
    assert commonest("hmdd", "effect", "hsa-mir-145") == "suppresses"


def test_no_gene_is_both_an_mrna_and_a_lncrna(graph, resolver):
    both = graph.nodes["mrna"].index.intersection(graph.nodes["lncrna"].index)
    assert not any(map(resolver.gene_type, both))
    assert {"H19", "MALAT1"} <= {*graph.nodes["lncrna"].index} - {*both}


def test_targets_belong_to_one_strand(reports):
    assert reports.loc["mirtarbase"]["arm"].notna().mean() > 0.99


def test_no_unnamed_transcript_repeats_another_lncrnas_mirnas(graph):
    partners = graph.edges[RELATIONS["lncrna-mirna"]].groupby("head")["tail"].agg(frozenset)
    assert not partners[partners.duplicated(keep=False)].index.str.startswith("NONHSA").any()
    assert len(partners["MALAT1"]) >= 112
