"""Counting and listing the instances of a metapath."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mirlink.core.dwpc import DAMPING
from mirlink.core.metapaths import Metapath
from mirlink.core.node import Node
from mirlink.core.schema import LABELS
from mirlink.cypher.database import Statement, Transaction

_HOP = "[coalesce(edge.pmids, []), coalesce(edge.arms, [])]"


@dataclass(frozen=True)
class Ends:
    """Which instances: those from `start`, and if given, to `end` and through any of `through`."""

    start: Node
    end: Node | None = None
    through: tuple[Node, ...] = ()

    def parameters(self) -> dict[str, object]:
        through = {kind: [node.id for node in self.through if node.type == kind] for kind in LABELS}
        ends = {"start": self.start.id, "end": self.end and self.end.id}
        return {**ends, "through": through} if self.through else {**ends}


class Hop(NamedTuple):
    """What is known of one edge of a path."""

    pmids: list[int]
    arms: list[str]


@dataclass(frozen=True)
class Instance:
    metapath: Metapath
    nodes: tuple[Node, ...]
    hops: tuple[Hop, ...]
    dwpc: float
    """Its term in the degree-weighted path count: the more hubs it passes, the smaller."""


class Total(NamedTuple):
    instances: int
    dwpc: float
    start_degree: int
    """In the metapath's first relation, and `end_degree` in its last."""
    end_degree: int


@dataclass(frozen=True)
class Survey:
    """A metapath's instances between two nodes."""

    total: Total
    heaviest: list[Instance]
    statement: Statement


def count(transaction: Transaction, metapaths: Sequence[Metapath], ends: Ends) -> list[int]:
    statements = (f"{_match(metapath, ends)} RETURN count(*)" for metapath in metapaths)
    return [transaction.rows(statement, **ends.parameters())[0][0] for statement in statements]


def exists(transaction: Transaction, metapath: Metapath, ends: Ends) -> bool:
    return bool(transaction.rows(f"{_match(metapath, ends)} RETURN 1 LIMIT 1", **ends.parameters()))


def survey(transaction: Transaction, metapath: Metapath, ends: Ends, limit: int) -> Survey:
    """All instances summed up, and the heaviest few, in one pass."""
    degrees, (nodes, edges) = _degrees(metapath), _variables(metapath)
    # The ends' degrees are the same for every instance, so they join after the sum.
    table = transaction.table(
        f"""{_match(metapath, ends)}
        WITH {", ".join(nodes + edges)}, {_damped(degrees[1:-1])} AS inner
        ORDER BY inner DESC, {", ".join(f"{node}.id" for node in nodes[1:-1])}
        WITH n0, {nodes[-1]}, count(*) AS instances, sum(inner) AS summed,
             collect([[{", ".join(nodes)}], [{", ".join(edges)}], inner])[..$limit] AS heaviest
        WITH *, {degrees[0]} AS start_degree, {degrees[-1]} AS end_degree
        WITH *, {_damped(["start_degree", "end_degree"])} AS outer
        RETURN instances, summed * outer AS dwpc, start_degree, end_degree,
               [path IN heaviest | [[node IN path[0] | [node.id, node.name]],
                   [edge IN path[1] | {_HOP}], path[2] * outer]] AS paths""",
        **ends.parameters(),
        limit=limit,
    )
    rows: list[Any] = table.to_numpy(object).tolist() or [[0, 0, 0, 0, []]]
    *total, found = rows[0]
    heaviest = [_instance(metapath, *path) for path in found]
    return Survey(Total(*total), heaviest, *table.attrs["cypher"])


def instances(
    transaction: Transaction, metapath: Metapath, ends: Ends, limit: int
) -> list[Instance]:
    """The most specific instances first."""
    nodes, edges = _variables(metapath)
    rows = transaction.rows(
        f"""{_match(metapath, ends)}
        WITH {", ".join(nodes + edges)}, {_damped(_degrees(metapath))} AS dwpc
        ORDER BY dwpc DESC, {", ".join(f"{node}.id" for node in nodes[1:])}
        LIMIT $limit
        RETURN [node IN [{", ".join(nodes)}] | [node.id, node.name]],
               [edge IN [{", ".join(edges)}] | {_HOP}], dwpc""",
        **ends.parameters(),
        limit=limit,
    )
    return [_instance(metapath, *row) for row in rows]


def _instance(
    metapath: Metapath, nodes: list[list[str]], hops: list[list[Any]], dwpc: float
) -> Instance:
    found = tuple(Node(kind, *node) for kind, node in zip(metapath.types, nodes, strict=True))
    return Instance(metapath, found, tuple(Hop(*hop) for hop in hops), dwpc)


def _variables(metapath: Metapath) -> tuple[list[str], list[str]]:
    return [f"n{i}" for i in range(metapath.hops + 1)], [f"e{i}" for i in range(metapath.hops)]


def _degrees(metapath: Metapath) -> list[str]:
    return [
        f"COUNT {{ (n{position})-[:{relation.type}]-() }}"
        for hop, relation in enumerate(metapath.relations)
        for position in (hop, hop + 1)
    ]


def _damped(degrees: Sequence[str]) -> str:
    return f"(1.0 * {' * '.join(degrees)}) ^ -{DAMPING}"


def _match(metapath: Metapath, ends: Ends) -> str:
    """Binds nodes n0, n1.. and edges e0, e1.. to each instance."""
    last = metapath.hops
    anchors = {0: "start", last: "end"} if ends.end else {0: "start"}
    chain = "(n0)" + "".join(
        f"-[e{hop}:{relation.type}]-(n{hop + 1})" for hop, relation in enumerate(metapath.relations)
    )
    # MATCH keeps edges distinct, but not nodes.
    conditions = [f"n{i} <> n{j}" for i, j in metapath.clashes()]
    if ends.through:
        places = (f"n{i}.id IN $through.{kind}" for i, kind in enumerate(metapath.types))
        conditions.append(f"({' OR '.join(places)})")
    bound = ", ".join(
        f"(n{position}:{LABELS[metapath.types[position]]} {{id: ${role}}})"
        for position, role in anchors.items()
    )
    # Walking in from both ends and joining costs the sum of two fan-outs, not their product.
    join = f"USING JOIN ON n{(last + 1) // 2}" if ends.end and last > 1 else ""
    return f"MATCH {bound}, {chain} {join} WHERE {' AND '.join(conditions) or 'true'}"
