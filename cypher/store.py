"""Loading and removing sources: their nodes, their edges and the record of each.

A node lives while it has an edge or a source lists it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity
from mirlink.core.reports import Contribution, Origin
from mirlink.core.schema import LABELS, RELATIONS
from mirlink.cypher.database import Transaction, own
from mirlink.cypher.evidence import Change, replace_evidence

_ANY_LABEL = "|".join(LABELS.values())


Provenance = Callable[[Origin], dict[str, str]]
"""A source's `version`, for people, and the `order` by which it can be loaded again."""


def apply(
    transaction: Transaction, contribution: Contribution, provenance: Provenance
) -> dict[Origin, Change]:
    """Replace the sources' evidence with the contribution's, touching only what differs."""
    require_identity(transaction.state.identity, contribution.identity)
    transaction.state = replace(transaction.state, identity=contribution.identity)
    for kind in contribution.nodes:
        _add_nodes(transaction, kind, contribution)
    for source, listed in contribution.listed.items():
        _list_nodes(transaction, source, listed)
    changes = replace_evidence(transaction, contribution.reports)
    for origin, change in changes.items():
        pairs = len(contribution.reports[origin])
        _record_origin(transaction, origin, pairs, change.altered, provenance(origin))
    _drop_unsupported_nodes(transaction)
    return changes


def require_identity(held: Identity | None, wanted: Identity) -> None:
    if held not in (None, wanted):
        option = "with" if held is Identity.AS_PUBLISHED else "without"
        raise InputError(
            f"This workspace holds {held} data, and {wanted} data cannot be mixed with it. Load "
            f"{option} --as-published, set MIRLINK_HOME to another folder, or empty this "
            "workspace with `mirlink db reset`."
        )


def remove_source(transaction: Transaction, source: str) -> dict[Origin, Change]:
    """Take a source's evidence out. Edges that another source supports stay."""
    held = origins(transaction)
    if source not in {origin.source for origin in held}:
        names = ", ".join(sorted({origin.source for origin in held})) or "none"
        raise InputError(f"There is no source {source!r}. The sources are: {names}.")
    changes = replace_evidence(transaction, {o: {} for o in held if o.source == source})
    transaction.rows("MATCH (record:MirlinkSource {source: $source}) DELETE record", source=source)
    _list_nodes(transaction, source, {})
    _drop_unsupported_nodes(transaction)
    if not origins(transaction):
        erase(transaction)
    return changes


def erase(transaction: Transaction) -> None:
    """Delete what mirlink wrote, but for the marker and nodes that others have linked to."""
    transaction.rows(
        f"""MATCH (head:{_ANY_LABEL})-[edge]->(tail) WHERE {own("head", "tail")}
        AND (edge.evidence IS NOT NULL OR edge:PREDICTED) DELETE edge"""
    )
    transaction.rows(
        f"MATCH (node:{_ANY_LABEL}) WHERE node.listed_by <> [] SET node.listed_by = []"
    )
    _drop_unsupported_nodes(transaction)
    transaction.rows("MATCH (record:MirlinkSource|MirlinkRun) DELETE record")
    transaction.state = replace(transaction.state, identity=None)


def sources(transaction: Transaction) -> pd.DataFrame:
    return transaction.table(
        """MATCH (s:MirlinkSource)
        RETURN s.source AS source, s.relation AS relation, s.pairs AS pairs, s.version AS version,
               s.changed_at AS changed_at, s.file AS file, s.dataset AS dataset, s.order AS order
        ORDER BY source, relation"""
    )


def origins(transaction: Transaction) -> list[Origin]:
    records = sources(transaction)[["source", "relation", "file", "dataset"]].to_numpy()
    return [Origin(source, RELATIONS[name], *place) for source, name, *place in records]


def require_own(transaction: Transaction, kind: str, ids: Iterable[str]) -> list[str]:
    """The ids of a type's nodes. Refuses if any of these is the id of someone else's node."""
    [[held, foreign]] = transaction.rows(
        f"""MATCH (node:{LABELS[kind]})
        RETURN collect(node.id), collect(CASE WHEN NOT {own("node")} THEN node.id END)"""
    )
    if taken := sorted(set(foreign).intersection(ids)):
        raise InputError(
            f"The database has a {LABELS[kind]} node with the id {taken[0]!r} that mirlink did not "
            "write and will not touch. Give it another label or id. Nothing was changed."
        )
    return list(held)


def _add_nodes(transaction: Transaction, kind: str, contribution: Contribution) -> None:
    nodes = contribution.nodes[kind]
    listed = {source: {*ids.get(kind, ())} for source, ids in contribution.listed.items()}
    held = require_own(transaction, kind, nodes.keys())
    new = [
        {**nodes[key], "id": key, "listed_by": [name for name, ids in listed.items() if key in ids]}
        for key in sorted(nodes.keys() - set(held))
    ]
    transaction.for_each(new, f"CREATE (node:{LABELS[kind]}) SET node = row")
    transaction.for_each(
        [{**nodes[key], "id": key} for key in held if "similarity" in nodes.get(key, ())],
        f"""MATCH (node:{LABELS[kind]} {{id: row.id}})
        WHERE node.similarity IS NULL
            OR [node.similar_to, node.similarity] <> [row.similar_to, row.similarity]
        SET node.similar_to = row.similar_to, node.similarity = row.similarity""",
    )


def _list_nodes(transaction: Transaction, source: str, listed: Mapping[str, list[str]]) -> None:
    for kind, label in LABELS.items():
        [[held]] = transaction.rows(
            f"MATCH (node:{label}) WHERE $source IN node.listed_by RETURN collect(node.id)",
            source=source,
        )
        transaction.for_each(
            sorted(set(held) ^ set(listed.get(kind, ()))),
            f"""MATCH (node:{label} {{id: row}})
            SET node.listed_by = CASE WHEN $source IN node.listed_by
                THEN [other IN node.listed_by WHERE other <> $source]
                ELSE node.listed_by + $source END""",
            source=source,
        )


def _record_origin(
    transaction: Transaction, origin: Origin, pairs: int, altered: bool, provenance: dict[str, str]
) -> None:
    key = f"source:{origin.relation}:{origin.source}"
    if not pairs:
        transaction.rows("MATCH (record:Mirlink {id: $key}) DELETE record", key=key)
        return
    transaction.rows(
        """MERGE (record:Mirlink {id: $key})
        WITH record WHERE $altered OR any(key IN keys($facts) WHERE record[key] <> $facts[key])
        SET record:MirlinkSource, record += $facts,
            record.changed_at = CASE WHEN $altered THEN $now ELSE record.changed_at END""",
        facts={k: getattr(origin, k) for k in ("source", "file", "dataset")}
        | provenance
        | {"relation": origin.relation.name, "pairs": pairs},
        key=key,
        altered=altered,
        now=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _drop_unsupported_nodes(transaction: Transaction) -> None:
    # Any relationship but a prediction keeps a node, one that a user drew by hand included.
    transaction.rows(
        f"""MATCH (node:{_ANY_LABEL})
        WHERE node.listed_by = [] AND COUNT {{ (node)--() }} = COUNT {{ (node)-[:PREDICTED]-() }}
        DETACH DELETE node"""
    )
