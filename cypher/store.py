"""Writing the graph: what each source says about each edge, and the nodes that this needs.

An edge's `evidence` is the record, one tab-separated `Evidence` to an entry; its `sources`,
`pmids` and `arms` are derived from that for queries. An edge lives while it has evidence, and a
node while it has an edge or a source lists it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.graph import Contribution, Evidence, Identity, Origin, Pair
from mirlink.core.schema import LABELS, RELATIONS, TASKS, Relation
from mirlink.cypher.database import Transaction, own, pattern

_ANY_LABEL = "|".join(LABELS.values())


@dataclass(frozen=True)
class Change:
    """What a load did to one source's pairs of one relation."""

    before: int
    added: int
    removed: int
    altered: bool
    """Whether any of its evidence differs, if only by a PMID."""


Provenance = Callable[[Origin], dict[str, str]]
"""A source's `version`, for people, and the `order` by which it can be loaded again."""


def apply(
    transaction: Transaction, contribution: Contribution, provenance: Provenance
) -> dict[Origin, Change]:
    """Replace the sources' evidence with the contribution's, touching only what differs."""
    require_identity(transaction.state.identity, contribution.identity)
    transaction.state = replace(transaction.state, identity=contribution.identity)
    for kind, nodes in contribution.nodes.items():
        _add_nodes(transaction, kind, nodes)
    for source, listed in contribution.listed.items():
        _list_nodes(transaction, source, listed)
    changes = _replace_evidence(transaction, contribution.evidence)
    for origin, change in changes.items():
        pairs = len(contribution.evidence[origin])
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
    changes = _replace_evidence(transaction, {o: {} for o in held if o.source == source})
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


def parse_evidence(entries: Iterable[str]) -> list[Evidence]:
    return [Evidence(*entry.split("\t")) for entry in entries]


def _add_nodes(
    transaction: Transaction, kind: str, nodes: Mapping[str, Mapping[str, object]]
) -> None:
    held = require_own(transaction, kind, nodes.keys())
    new = [{**nodes[key], "id": key, "listed_by": []} for key in sorted(nodes.keys() - set(held))]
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


def _replace_evidence(
    transaction: Transaction, evidence: Mapping[Origin, Mapping[Pair, set[Evidence]]]
) -> dict[Origin, Change]:
    changes = {}
    for relation in sorted({origin.relation for origin in evidence}):
        said = {origin: pairs for origin, pairs in evidence.items() if origin.relation == relation}
        stored = transaction.rows(
            f"MATCH {pattern(relation)} WHERE edge.evidence IS NOT NULL "
            "RETURN head.id, tail.id, elementId(edge), edge.evidence"
        )
        element_ids = {(head, tail): element for head, tail, element, _ in stored}
        old = {(head, tail): set(parse_evidence(entries)) for head, tail, _, entries in stored}
        replaced = {origin.source for origin in said}
        new = {pair: {e for e in old[pair] if e.source not in replaced} for pair in old}
        for pairs in said.values():
            new |= {p: entries | new[p] if p in new else entries for p, entries in pairs.items()}
        differing = {pair: entries for pair, entries in new.items() if entries != old.get(pair)}
        _write_edges(transaction, relation, differing, element_ids)

        touched = {e.source for p in differing for e in (new[p] ^ old[p] if p in old else new[p])}
        for origin, pairs in said.items():
            before = {p for p in old if any(e.source == origin.source for e in old[p])}
            added, removed = len(pairs.keys() - before), len(before - {*pairs})
            changes[origin] = Change(len(before), added, removed, origin.source in touched)
    return changes


def _write_edges(
    transaction: Transaction,
    relation: Relation,
    edges: Mapping[Pair, set[Evidence]],
    element_ids: Mapping[Pair, str],
) -> None:
    by_element = "MATCH ()-[edge]->() WHERE elementId(edge) = row[0]"
    stored = [(element_ids[pair], edges[pair]) for pair in edges if pair in element_ids]
    created = defaultdict(list)
    for pair, entries in edges.items():
        if pair not in element_ids:
            created[pair[1]].append([pair[0], edge_properties(entries)])
    transaction.for_each([[e] for e, entries in stored if not entries], f"{by_element} DELETE edge")
    transaction.for_each(
        [[element, edge_properties(entries)] for element, entries in stored if entries],
        f"{by_element} SET edge += row[1]",
    )
    create_edges(transaction, relation, relation.type, [[*group] for group in created.items()])
    if created and relation in TASKS.values():
        transaction.rows(
            f"MATCH {pattern(relation)} MATCH (head)-[predicted:PREDICTED]->(tail) DELETE predicted"
        )


def create_edges(
    transaction: Transaction, relation: Relation, edge_type: str, by_tail: list[list[Any]]
) -> None:
    """From each tail's id and its list of `[head's id, properties]`."""
    transaction.for_each(
        by_tail,
        f"""MATCH (tail:{LABELS[relation.tail]} {{id: row[0]}})
        UNWIND row[1] AS link
        MATCH (head:{LABELS[relation.head]} {{id: link[0]}})
        CREATE (head)-[edge:{edge_type}]->(tail) SET edge = link[1]""",
        sum(len(links) for _, links in by_tail),
    )


def edge_properties(entries: Collection[Evidence]) -> dict[str, object]:
    sources, pmids, _, _, arms = zip(*entries, strict=True)
    return {
        "evidence": sorted(map("\t".join, entries)),
        "sources": sorted({*sources}),
        "pmids": sorted(map(int, {*pmids} - {""})),
        "arms": sorted({*arms} - {""}) or None,
    }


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
        facts=origin._asdict() | provenance | {"relation": origin.relation.name, "pairs": pairs},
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
