"""The PubMed search that each candidate links to."""

from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirlink.core import pubmed
from mirlink.core.node import Node


def term(*names):
    address = urlsplit(pubmed.search(*(Node(kind, "id", name) for kind, name in names)))
    assert (address.hostname, address.fragment) == ("pubmed.ncbi.nlm.nih.gov", "")
    [(key, [text])] = parse_qs(address.query).items()
    assert key == "term"
    return text


def test_a_pair_is_searched_as_authors_write_it():
    assert term(("mirna", "hsa-mir-29b"), ("disease", "Carcinoma, Non-Small-Cell Lung")) == (
        '("miR-29b" OR "microRNA-29b" OR "miRNA-29b" OR "miR29b") AND '
        "((non-small-cell lung carcinoma) OR (non-small-cell lung cancer))"
    )


@pytest.mark.parametrize(
    ("kind", "name", "held"),
    [
        ("mirna", "hsa-let-7a", '("let-7a" OR "let7a")'),
        ("mirna", "hsa-mir-200 family", '"miR-200"'),
        ("mirna", "hsa-miR-21-5p", '"miR-21"'),
        ("disease", "Breast Neoplasms", "(breast cancer)"),
        ("disease", "Leukemia, Myeloid, Acute", "((acute myeloid leukemia))"),
        ("drug", "Cisplatin", '("cisplatin")'),
    ],
)
def test_spellings(kind, name, held):
    assert held in term((kind, name))


@given(st.sampled_from(["disease", "drug"]), st.text('a &#"()[]*+%,') | st.just('a") NOT ("b'))
def test_a_name_cannot_change_the_search_around_it(kind, name):
    text = term((kind, name), ("drug", "other"))
    own = text.removesuffix(' AND ("other")')[2:-2]
    assert not set(own) & set('"()[]*')
    assert own == own.lower()
