"""Counting and listing the instances of a metapath."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mirlink.core.dwpc import DAMPING
from mirlink.core.graph import Evidence
from mirlink.core.metapaths import Metapath
from mirlink.core.schema import LABELS, Node
from mirlink.cypher.database import Transaction
from mirlink.cypher.store import parse_evidence


@dataclass(frozen=True)
class Ends:
    """Which instances: those from `start`, and if given, to `end` and through any of `through`."""

    start: Node
    end: Node | None = None
    through: tuple[Node, ...] = ()

    def parameters(self) -> dict[str, object]:
        through = {kind: [node.id for node in self.through if node.type == kind] for kind in LABELS}
        return {"start": self.start.id, "end": self.end and self.end.id, "through": through}


@dataclass(frozen=True)
class Instance:
    metapath: Metapath
    nodes: tuple[Node, ...]
    evidence: tuple[list[Evidence], ...]
    """For each hop."""
    dwpc: float
    """Its term in the degree-weighted path count: the more hubs it passes, the smaller."""


class Total(NamedTuple):
    instances: int
    dwpc: float
    start_degree: int
    """In the metapath's first relation, and `end_degree` in its last."""
    end_degree: int


def count(transaction: Transaction, metapaths: Sequence[Metapath], ends: Ends) -> list[int]:
    statements = (f"{_match(metapath, ends)} RETURN count(*)" for metapath in metapaths)
    return [transaction.rows(statement, **ends.parameters())[0][0] for statement in statements]


def exists(transaction: Transaction, metapath: Metapath, ends: Ends) -> bool:
    return bool(transaction.rows(f"{_match(metapath, ends)} RETURN 1 LIMIT 1", **ends.parameters()))


def total(transaction: Transaction, metapath: Metapath, ends: Ends) -> Total:
    degrees = _degrees(metapath)
    [row] = transaction.rows(
        f"""{_match(metapath, ends)}
        RETURN count(*), sum({_dwpc(metapath)}), max({degrees[0]}), max({degrees[-1]})""",
        **ends.parameters(),
    )
    return Total(*(value or 0 for value in row))


def instances(
    transaction: Transaction, metapath: Metapath, ends: Ends, limit: int
) -> list[Instance]:
    """The most specific instances first."""
    nodes = [f"n{position}" for position in range(metapath.hops + 1)]
    edges = [f"e{hop}" for hop in range(metapath.hops)]
    rows = transaction.rows(
        f"""{_match(metapath, ends)}
        WITH {", ".join(nodes + edges)}, {_dwpc(metapath)} AS dwpc
        ORDER BY dwpc DESC, {", ".join(f"{node}.id" for node in nodes[1:])}
        LIMIT $limit
        RETURN [node IN [{", ".join(nodes)}] | [node.id, node.name]],
               [edge IN [{", ".join(edges)}] | coalesce(edge.evidence, [])], dwpc""",
        **ends.parameters(),
        limit=limit,
    )
    return [
        Instance(
            metapath,
            tuple(Node(kind, *node) for kind, node in zip(metapath.types, found, strict=True)),
            tuple(map(parse_evidence, evidence)),
            dwpc,
        )
        for found, evidence, dwpc in rows
    ]


def _degrees(metapath: Metapath) -> list[str]:
    return [
        f"COUNT {{ (n{position})-[:{relation.type}]-() }}"
        for hop, relation in enumerate(metapath.relations)
        for position in (hop, hop + 1)
    ]


def _dwpc(metapath: Metapath) -> str:
    return f"(1.0 * {' * '.join(_degrees(metapath))}) ^ -{DAMPING}"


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
