"""What single cells say."""

import pytest

from mirlink.loaders.tables import cells
from mirlink.loaders.tables.body import Body
from mirlink.loaders.tables.cells import pmids

from support.files import table


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ("12345678; 2345678", ("12345678", "2345678")),
        ("PMID: 12345678", ("12345678",)),
        ("12345678.0", ("12345678",)),
        ("12,345,678", ("12345678",)),
        ("https://pubmed.ncbi.nlm.nih.gov/12345678/", ("12345678",)),
        ("１２３４５６７８", ("12345678",)),
        ("25123456; 25123457.", ("25123456", "25123457")),
        ("Li (PMID25123456), p. 10432", ("25123456",)),
        ("25123456/25123457", ("25123456", "25123457")),
        ("332884301", ()),
        ("1.23457E+07", ()),
        ("Smith 2019", ()),
        ("10.1038/12345678", ()),
        ("PMC1234567", ()),
    ],
)
def test_pmids_as_people_write_them(cell, found):
    assert pmids(cell) == found


def test_a_cell_that_loses_one_of_its_ids_is_reported():
    body = Body.below(table("a,25123456\nb,NA\nc,25123456; 332884301\nd,in press\n"), None)
    [note] = cells.unreadable_pmids(body, 1)
    assert "line 3" in note
    assert "2 cells" in note
