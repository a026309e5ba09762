"""Metapaths, export and the console on a real server, held against brute force."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirlink.core import metapaths
from mirlink.core.errors import InputError, UnknownNameError
from mirlink.core.metapaths import Metapath
from mirlink.core.schema import MIRNA_DISEASE
from mirlink.cypher import console
from mirlink.graph import browsing, export, path_search
from mirlink.graph.path_search import PathQuery
from mirlink.loaders.datasets import example

from support.graphs import BruteForce
from support.workspaces import dump

GRAPH = example.generate().contribution.graph()
SLOW = BruteForce(GRAPH)
mirnas, diseases = (
    st.sampled_from(GRAPH.nodes[kind].index.tolist()) for kind in ("mirna", "disease")
)
MIRNA, DISEASE = GRAPH.edges[MIRNA_DISEASE].loc[0, ["head", "tail"]]


def listed(workspace, query):
    found = path_search.list_paths(workspace, query, path_search.MAX_PATHS).shown
    return {(str(i.metapath), *(node.id for node in i.nodes)): i.dwpc for i in found}


def expected(paths, *ends):
    return {(str(p), *i): SLOW.dwpc(p, i) for p in paths for i in SLOW.instances(p, *ends)}


@settings(max_examples=10)
@given(mirna=mirnas, disease=diseases)
def test_all_paths_of_a_pair_and_their_weights(example_workspace, mirna, disease):
    found = listed(example_workspace, PathQuery(mirna, disease, every=True))
    assert found == pytest.approx(
        expected(metapaths.derive("mirna", "disease", (2, 3)), mirna, disease)
    )


@settings(max_examples=10)
@given(node=mirnas | diseases)
def test_node_specific_paths(example_workspace, node):
    own = [path for path in metapaths.NODE_SPECIFIC if path.types[0] in node]
    assert listed(example_workspace, PathQuery(node)) == pytest.approx(expected(own, node))


@pytest.mark.parametrize(
    "text",
    ["mirna-disease", "mirna-mrna-mirna-mrna-disease", "mirna-disease-mirna-disease-mirna-disease"],
)
def test_counts_of_any_metapath_in_either_order(example_workspace, text):
    for ends in ((MIRNA, DISEASE), (DISEASE, MIRNA)):
        [count] = path_search.count_metapaths(example_workspace, PathQuery(*ends, [text]))["count"]
        assert count == len(SLOW.instances(Metapath.parse(text), MIRNA, DISEASE))


def test_paths_through_a_node_and_within_a_limit(example_workspace):
    everything = expected(metapaths.COMMON, MIRNA, DISEASE)
    via = max(everything)[2]
    through = listed(example_workspace, PathQuery(MIRNA, DISEASE, through=via))
    assert through.keys() == {path for path in everything if via in path}
    few = path_search.list_paths(example_workspace, PathQuery(MIRNA, DISEASE), 2)
    assert (len(few.shown), few.left_out) == (2, len(everything) - 2)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (PathQuery(MIRNA, DISEASE, ["mirna-gene-disease"]), "not a metapath"),
        (PathQuery(MIRNA, DISEASE, ["mirna-microbe-disease"]), "No relation joins"),
        (PathQuery(MIRNA, MIRNA, ["mirna-mrna-disease"]), "does not run"),
        (PathQuery("exampel-mirna-1", DISEASE), "Did you mean example-mirna-1 or"),
        (PathQuery("'}) DETACH DELETE n //"), "has no node"),
    ],
)
def test_mistakes_are_named(example_workspace, query, message):
    with pytest.raises(InputError, match=message):
        path_search.count_metapaths(example_workspace, query)


def test_export_returns_what_was_loaded(example_workspace):
    assert export.to_graph(example_workspace).fingerprint() == GRAPH.fingerprint()
    data = export.to_pyg(example_workspace, relations=["mirna-disease"])
    assert data.validate()
    assert data.edge_types == [("mirna", "mirna_disease", "disease")]
    heads, tails = data["mirna_disease"].edge_index.tolist()
    pairs = [
        [data["mirna"].id[h], data["disease"].id[t]] for h, t in zip(heads, tails, strict=True)
    ]
    assert pairs == GRAPH.edges[MIRNA_DISEASE][["head", "tail"]].to_numpy().tolist()


@pytest.mark.parametrize("hops", [0, 1, 2])
def test_export_of_a_neighbourhood(example_workspace, hops):
    near = {MIRNA}
    for _ in range(hops):
        near |= {
            other
            for (_, node), others in SLOW.neighbours.items()
            if node in near
            for other in others
        }
    data = export.to_pyg(example_workspace, around=[MIRNA], hops=hops)
    assert {key for kind in data.node_types for key in data[kind].id} == near
    inside = sum((e["head"].isin(near) & e["tail"].isin(near)).sum() for e in GRAPH.edges.values())
    assert data.num_edges == inside
    with pytest.raises(UnknownNameError):
        export.to_pyg(example_workspace, around=["nothing"])


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n) DETACH DELETE n",
        "/* read */ mAtCh (n:MiRNA) sEt n.name = 'x'",
        "CALL () { CREATE (:Drug) } RETURN 1",
        "MATCH (n:Drug) FOREACH (x IN [1] | DELETE n)",
        "LOAD CSV FROM 'file:///edges.csv' AS row RETURN row",
        "CALL dbms.listConfig()",
        "CALL `dbms`.`components`()",
        "SHOW TRANSACTIONS",
        "SHOW SETTINGS",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-1'",
        "SHOW USERS",
        "CREATE USER guest SET PASSWORD 'long enough'",
        "DROP CONSTRAINT mirlink_mirna_id",
        "RETURN 1; MATCH (n) DETACH DELETE n",
    ],
)
def test_the_console_only_reads(example_workspace, query):
    before = dump(example_workspace)
    with pytest.raises(InputError, match=r"Only queries that read|exactly one statement"):
        browsing.query(example_workspace, query)
    assert dump(example_workspace) == before


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n:MiRNA) OPTIONAL MATCH (n)--(d:Drug) RETURN n.id, collect(d.id) ORDER BY n.id SKIP 1 LIMIT 3",
        "MATCH (n:MiRNA) WHERE NOT EXISTS { (n)--(:Drug) } OR n.id STARTS WITH 'e' RETURN DISTINCT n",
        "MATCH (a:MiRNA), (b:Disease) WITH a, b LIMIT 1 MATCH p = shortestPath((a)-[*..4]-(b)) RETURN p",
        "MATCH (a:MiRNA) WITH a LIMIT 1 MATCH (a)((x)--(y)){1,2}(b) RETURN count(b)",
        "MATCH (a:Drug) CALL (a) { MATCH (a)-[e*1..2]-(b) RETURN count(DISTINCT b) AS n } RETURN n",
        "MATCH ()-[e:MIRNA_DISEASE]->() RETURN count(e) AS n UNION MATCH (n) RETURN count(n) AS n",
        "UNWIND ['CREATE', 'LOAD CSV'] AS word RETURN word, [(d:Drug)--(m:MiRNA) | m.id][0], date();",
        "CALL db.labels()",
    ],
)
def test_the_console_runs_ordinary_reads(example_workspace, query):
    assert len(browsing.query(example_workspace, query))


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a), (b), (c), (d), (e), (f), (g), (h) RETURN max(a.id + b.id + c.id + d.id + e.id + f.id + g.id + h.id)",
        "UNWIND range(1, 2000000000) AS a UNWIND range(1, 2000000000) AS b RETURN max(a + b)",
    ],
)
def test_the_console_ends_a_runaway_query(example_workspace, query):
    with pytest.raises(InputError, match="ran out of time"):
        console.run(example_workspace.database, query, {}, seconds=1)


def test_a_mistake_in_a_query_is_not_blamed_on_the_server(example_workspace):
    for query, values in (
        (
            "MATCH (a:MiRNA) WITH a LIMIT 1 MATCH (b) WHERE a = b MATCH p = shortestPath((a)-[*]-(b)) RETURN p",
            {},
        ),
        ("RETURN $n", {"n": 10**20}),
    ):
        with pytest.raises(InputError):
            browsing.query(example_workspace, query, values)


def test_results_stay_text_on_the_command_line(example_workspace, cli):
    query = (
        "query",
        "RETURN $text AS text, $n + 1 AS n",
        "--param",
        "text==cmd()\x1b[2J",
        "--param",
        "n=-3",
    )
    assert cli.rows(*query) == [{"text": "=cmd()\x1b[2J", "n": -2}]
    assert cli.run(*query, "--format", "csv").stdout == "text,n\n'=cmd()\x1b[2J,-2\n"
    assert "\x1b" not in cli.run(*query).stdout
