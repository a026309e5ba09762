"""Looking at nodes and their known edges."""

from typing import Any

import pandas as pd

from mirlink.core.schema import LABELS, RELATIONS, Node, Relation
from mirlink.cypher.database import Transaction, pattern, sides


def by_ids(transaction: Transaction, kind: str, keys: list[str]) -> list[Node]:
    rows = transaction.rows(
        f"MATCH (node:{LABELS[kind]}) WHERE node.id IN $keys "
        "RETURN node.id, node.name ORDER BY node.id",
        keys=keys,
    )
    return [Node(kind, *row) for row in rows]


def properties(transaction: Transaction, node: Node) -> dict[str, Any]:
    statement = f"MATCH (node:{LABELS[node.type]} {{id: $key}}) RETURN properties(node)"
    return dict(transaction.rows(statement, key=node.id)[0][0])


def catalogue(transaction: Transaction, kind: str) -> pd.DataFrame:
    """Every node of a type: `id`, `name`, `synonyms` and its number of known edges, `degree`."""
    [[rows]] = transaction.rows(
        f"""MATCH (node:{LABELS[kind]}) WHERE node.listed_by IS NOT NULL
        RETURN collect([node.id, node.name, node.synonyms,
                        COUNT {{ (node)--() }} - COUNT {{ (node)-[:PREDICTED]-() }}])"""
    )
    return pd.DataFrame(rows, columns=["id", "name", "synonyms", "degree"])


def known(transaction: Transaction, relation: Relation, node: Node) -> pd.DataFrame:
    """A node's partners in a relation, the best documented first."""
    this, other = sides(relation, node)
    return transaction.table(
        f"""MATCH {pattern(relation)} WHERE {this}.id = $key
        RETURN {other}.id AS id, {other}.name AS name, edge.sources AS sources, edge.pmids AS pmids
        ORDER BY size(pmids) DESC, name""",
        key=node.id,
    )


def best_studied(transaction: Transaction, relation: Relation, limit: int) -> list[Node]:
    """The tails with the most edges."""
    rows = transaction.rows(
        f"""MATCH (tail:{LABELS[relation.tail]})
        WITH tail, COUNT {{ (tail)<-[:{relation.type}]-() }} AS degree WHERE degree > 0
        RETURN tail.id, tail.name ORDER BY degree DESC, tail.id LIMIT $limit""",
        limit=limit,
    )
    return [Node(relation.tail, *row) for row in rows]


def node_counts(transaction: Transaction) -> dict[str, int]:
    statements = {kind: f"MATCH (:{label}) RETURN count(*)" for kind, label in LABELS.items()}
    return {kind: transaction.rows(statement)[0][0] for kind, statement in statements.items()}


def edge_counts(transaction: Transaction) -> dict[Relation, int]:
    statements = {r: f"MATCH ()-[:{r.type}]->() RETURN count(*)" for r in RELATIONS.values()}
    return {r: transaction.rows(statement)[0][0] for r, statement in statements.items()}
