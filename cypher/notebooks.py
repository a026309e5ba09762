"""py2neo, for notebooks that already use it. It is end-of-life, so nothing else relies on it."""

from typing import Any

from mirlink.core.extras import needing_extra
from mirlink.core.graph import Graph
from mirlink.core.schema import LABELS
from mirlink.core.settings import Connection

with needing_extra("py2neo"):
    import py2neo


def connect(connection: Connection) -> Any:
    """A py2neo `Graph`. Its schema calls fail on Neo4j 5; queries and matching work."""
    credentials = connection.username, connection.password
    # py2neo cannot route on Neo4j 5, so it talks to the named member itself.
    uri = connection.uri.replace("neo4j", "bolt", connection.uri.startswith("neo4j"))
    return py2neo.Graph(uri, auth=credentials, name=connection.database)


def subgraph(graph: Graph) -> Any:
    """A py2neo `Subgraph`, bound to no database."""
    nodes = {
        (kind, key): py2neo.Node(LABELS[kind], id=key, name=name)
        for kind, table in graph.nodes.items()
        for key, name in table["name"].items()
    }
    relationships = [
        py2neo.Relationship(
            nodes[relation.head, head], relation.type, nodes[relation.tail, tail], pmids=pmids
        )
        for relation, edges in graph.edges.items()
        for head, tail, pmids in edges[["head", "tail", "pmids"]].to_numpy()
    ]
    return py2neo.Subgraph(nodes.values(), relationships)
