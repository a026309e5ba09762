"""Writing edges: what each source says about each pair.

An edge's `evidence` is the record, one tab-separated `Evidence` to an entry; its `sources`,
`pmids` and `arms` are derived from that for queries. An edge lives while it has evidence.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from mirlink.core.reports import Origin, Pair, Report
from mirlink.core.schema import LABELS, TASKS, Relation
from mirlink.cypher.database import BATCH_ROWS, Transaction, pattern


class Evidence(NamedTuple):
    source: str
    pmid: str
    head: str
    tail: str
    arm: str


_DERIVED_FROM = attrgetter("source", "pmid", "arm")


@dataclass(frozen=True)
class Change:
    """What a load did to one source's pairs of one relation."""

    before: int
    added: int
    removed: int
    altered: bool
    """Whether any of its evidence differs, if only by a PMID."""


def parse_evidence(entries: Iterable[str]) -> list[Evidence]:
    return [Evidence(*entry.split("\t")) for entry in entries]


def edge_properties(entries: Collection[Evidence]) -> dict[str, object]:
    return {"evidence": _written(entries), **_derived(entries)}


def replace_evidence(
    transaction: Transaction, reports: Mapping[Origin, Mapping[Pair, set[Report]]]
) -> dict[Origin, Change]:
    """Put what each origin says in the place of what its source said about that relation."""
    changes = {}
    evidence = {
        o: {
            p: {Evidence(o.source, str(r.pmid or ""), *r[:2], r.arm or "") for r in rs}
            for p, rs in pairs.items()
        }
        for o, pairs in reports.items()
        if o.tier == "known"
    }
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
    stored = [(element, edges[pair]) for pair, element in element_ids.items() if pair in edges]
    transaction.for_each([[e] for e, entries in stored if not entries], f"{by_element} DELETE edge")
    transaction.for_each(
        [[element, edge_properties(entries)] for element, entries in stored if entries],
        f"{by_element} SET edge += row[1]",
    )
    new = [edge for edge in edges.items() if edge[0] not in element_ids]
    for start in range(0, len(new), BATCH_ROWS):
        _create_edges(transaction, relation, new[start : start + BATCH_ROWS])
    if new and relation in TASKS.values():
        transaction.rows(
            f"MATCH {pattern(relation)} MATCH (head)-[predicted:PREDICTED]->(tail) DELETE predicted"
        )


def _create_edges(
    transaction: Transaction, relation: Relation, edges: list[tuple[Pair, set[Evidence]]]
) -> None:
    """As columns, in which each node, and each set of derived properties, is sent and found once.

    That takes half the time of a map for each edge.
    """
    pairs, said = zip(*edges, strict=True)
    (heads, of_head), (tails, of_tail) = map(_coded, zip(*pairs, strict=True))
    _, of_kind = _coded(frozenset(map(_DERIVED_FROM, entries)) for entries in said)
    transaction.rows(
        f"""WITH {_nodes(relation.head, "heads")}, {_nodes(relation.tail, "tails")}
        UNWIND range(0, size($evidence) - 1) AS i
        WITH heads[$of_head[i]] AS head, tails[$of_tail[i]] AS tail, $kinds[$of_kind[i]] AS kind, i
        CREATE (head)-[:{relation.type} {{evidence: $evidence[i],
            sources: kind.sources, pmids: kind.pmids, arms: kind.arms}}]->(tail)""",
        heads=heads,
        tails=tails,
        kinds=[*map(_derived, dict(zip(of_kind, said, strict=True)).values())],
        evidence=[*map(_written, said)],
        of_head=of_head,
        of_tail=of_tail,
        of_kind=of_kind,
    )


def _nodes(kind: str, ids: str) -> str:
    """The nodes with a parameter's ids. Each is at its id's place, whatever order the plan has."""
    node = f"COLLECT {{ MATCH (node:{LABELS[kind]} {{id: id}}) RETURN node }}[0]"
    return f"[id IN ${ids} | {node}] AS {ids}"


def _coded(values: Iterable[Hashable]) -> tuple[list[Hashable], list[int]]:
    """The distinct values, and each value's place among them."""
    places: dict[Hashable, int] = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return [*places], codes


def _written(entries: Iterable[Evidence]) -> list[str]:
    return sorted(map("\t".join, entries))


def _derived(entries: Iterable[Evidence]) -> dict[str, object]:
    sources, pmids, arms = map(set, zip(*map(_DERIVED_FROM, entries), strict=True))
    return {
        "sources": sorted(sources),
        "pmids": sorted(map(int, pmids - {""})),
        "arms": sorted(arms - {""}) or None,
    }
