"""A row's names become nodes, and its report gets an arm and a year."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.core.reports import Origin
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.loaders.edges import years
from mirlink.loaders.edges.claims import Claim, Claims, Finding
from mirlink.loaders.edges.identify import identify

ORIGIN = Origin("own", MIRNA_DISEASE, "own.csv")


def report_of(claim, resolver=None, dated=None, **about_file):
    parsed = identify([Claims(ORIGIN, [claim], **about_file)], resolver, years=dated)
    [[report]] = parsed.contribution.reports[ORIGIN].values()
    return report


@pytest.mark.parametrize(
    ("name", "given_id", "about_file", "arm"),
    [
        ("MIMAT0004494", "", {}, "3p"),
        ("miR-21*", "", {}, "3p"),
        ("miR-126*", "", {}, "5p"),
        ("miR-21", "", {}, None),
        ("miR-21", "MIMAT0004494", {}, "3p"),
        ("miR-21-3p", "MI0000077", {}, "3p"),
        ("hsa-miR-375", "", {"mature_names": True}, "3p"),
        ("miR-21-5p", "", {"real_arms": False}, None),
    ],
)
def test_arms(resolver, name, given_id, about_file, arm):
    assert report_of(Claim(1, name, "gout", head_id=given_id), resolver, **about_file).arm == arm


def test_a_name_as_published_keeps_its_arm():
    assert report_of(Claim(1, "miR-21-3p", "gout")).arm == "3p"


def test_a_rows_own_year_comes_before_the_table_and_the_table_before_the_estimate():
    claim = Claim(1, "miR-21", "gout", ("25000000",))
    assert report_of(claim).year == 2014
    assert report_of(claim, dated={25000000: 2015}).year == 2015
    own = claim._replace(finding=Finding(year=2016))
    assert report_of(own, dated={25000000: 2015}).year == 2016


@pytest.mark.parametrize(
    ("pmid", "year"),
    [(8252621, None), (10706289, 2000), (12434020, 2002), (32015507, 2020), (99999999, None)],
)
def test_estimated_years(pmid, year):
    assert years.estimated(pmid) == year


@given(st.lists(st.integers(8_500_000, 41_000_000), min_size=2, max_size=2).map(sorted))
def test_a_later_pmid_is_never_dated_earlier(pmids):
    assert years.estimated(pmids[0]) <= years.estimated(pmids[1])


def test_the_year_tables_lose_only_their_outliers(data):
    dated = years.pinned(data)
    assert len(dated) > 44_000
    assert all(abs(year - years.estimated(pmid)) <= 2 for pmid, year in dated.items())
