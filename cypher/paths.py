"""Counting and listing the instances of a metapath."""

from collections.abc import Sequence
from dataclasses import dataclass

from mirlink.core.graph import Evidence
from mirlink.core.metapaths import Metapath
from mirlink.core.schema import LABELS, Node
from mirlink.cypher.database import Transaction
from mirlink.cypher.store import parse_evidence


@dataclass(frozen=True)
class Ends:
    """Which instances: those from `start`, and if given, to `end` and through `through`."""

    start: Node
    end: Node | None = None
    through: Node | None = None

    def parameters(self) -> dict[str, str | None]:
        return {role: node and node.id for role, node in vars(self).items()}


@dataclass(frozen=True)
class Instance:
    metapath: Metapath
    nodes: tuple[Node, ...]
    evidence: tuple[list[Evidence], ...]
    """For each hop."""


def count(transaction: Transaction, metapaths: Sequence[Metapath], ends: Ends) -> list[int]:
    statements = (f"{_match(metapath, ends)} RETURN count(*)" for metapath in metapaths)
    return [transaction.rows(statement, **ends.parameters())[0][0] for statement in statements]


def instances(transaction: Transaction, metapath: Metapath, ends: Ends, limit: int) -> list[Instance]:
    """The most specific instances: those whose inner nodes have the fewest ways in and out."""
    nodes = [f"n{position}" for position in range(metapath.hops + 1)]
    edges = [f"e{hop}" for hop in range(metapath.hops)]
    ways = [
        f"COUNT {{ (n{position})-[:{relation.type}]-() }}"
        for position in range(1, metapath.hops)
        for relation in metapath.relations[position - 1 : position + 1]
    ]
    rows = transaction.rows(
        f"""{_match(metapath, ends)}
        WITH {", ".join(nodes + edges)}
        ORDER BY {" * ".join(["1.0", *ways])}, {", ".join(f"{node}.id" for node in nodes[1:])}
        LIMIT $limit
        RETURN [node IN [{", ".join(nodes)}] | [node.id, node.name]],
               [edge IN [{", ".join(edges)}] | coalesce(edge.evidence, [])]""",
        **ends.parameters(),
        limit=limit,
    )
    return [
        Instance(
            metapath,
            tuple(Node(kind, *node) for kind, node in zip(metapath.types, found, strict=True)),
            tuple(map(parse_evidence, evidence)),
        )
        for found, evidence in rows
    ]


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
        places = [f"n{i}.id" for i, kind in enumerate(metapath.types) if kind == ends.through.type]
        conditions.append(f"$through IN [{', '.join(places)}]")
    bound = ", ".join(
        f"(n{position}:{LABELS[metapath.types[position]]} {{id: ${role}}})"
        for position, role in anchors.items()
    )
    # Walking in from both ends and joining costs the sum of two fan-outs, not their product.
    join = f"USING JOIN ON n{(last + 1) // 2}" if ends.end and last > 1 else ""
    return f"MATCH {bound}, {chain} {join} WHERE {' AND '.join(conditions) or 'true'}"
