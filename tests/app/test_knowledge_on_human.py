"""The dataset `human`, as it stands in the graph."""

import pytest

from mirlink.core.errors import UnknownNameError
from mirlink.graph import lookup, path_search

from support.workspaces import execute


def test_names_and_paths(human):
    assert lookup.find(human, "hepatoma").name == "Carcinoma, Hepatocellular"
    assert lookup.find(human, "mrna:NM_000314.7").reference == "mrna:PTEN"
    assert lookup.search(human, "lung adenocarcnoma", ["disease"], 3)[0].id == "D000077192"
    with pytest.raises(UnknownNameError, match=r"ambiguous.*hsa-mir-34a"):
        lookup.find(human, "miR-34")
    with pytest.raises(UnknownNameError, match="not human"):
        lookup.find(human, "mmu-miR-21", ["mirna"])
    parents = execute(
        human, "MATCH (:Disease {id: 'D006528'})-[:IS_A]->(p) RETURN p.name ORDER BY p.name"
    )
    assert parents == [["Adenocarcinoma"], ["Liver Neoplasms"]]
    through = path_search.list_paths(
        human, path_search.PathQuery("miR-21", "breast cancer", through="PTEN"), 5
    )
    assert through.shown
    assert all("PTEN" in names for names in path_search.path_table(through.shown)["names"])


def test_a_reported_pair_has_no_edge(human):
    without_edge = execute(
        human,
        """MATCH (m:MiRNA)-[r:REPORT]->(d:Disease) WHERE NOT (m)-[:MIRNA_DISEASE]->(d)
           RETURN DISTINCT r.source, r.tier ORDER BY r.source""",
    )
    assert without_edge == [[source, "reported"] for source in ("dbdemc", "mir2disease", "timely")]


def test_a_providers_releases_add_up(human):
    [[releases, papers]] = execute(
        human,
        """MATCH (:MiRNA {id: 'hsa-mir-21'})-[r:REPORT]->(:MRNA {id: 'PTEN'})
           RETURN count(DISTINCT r.release), count(DISTINCT r.pmid)""",
    )
    assert releases == 2
    assert papers >= 55
