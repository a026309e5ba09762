"""Questions put to the graph: metapaths, paths and Cypher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import pandas as pd

from mirlink.core import metapaths
from mirlink.core.errors import InputError
from mirlink.core.metapaths import Metapath
from mirlink.core.node import Node
from mirlink.core.schema import (
    IS_A,
    LABELS,
    MIRNA_DISEASE,
    RELATIONS,
    TASKS,
    Relation,
    relation_named,
    spelled,
)
from mirlink.cypher import console, nodes, paths
from mirlink.cypher.database import Transaction
from mirlink.cypher.paths import Ends, Instance
from mirlink.graph import lookup
from mirlink.workspace import Workspace

MAX_PATHS = 100_000
PREDICTED_TYPES = tuple(kind for task in TASKS.values() for kind in (task.head, task.tail))


@dataclass(frozen=True)
class PathQuery:
    start: str
    end: str | None = None
    metapaths: Sequence[str] = ()
    """By default CoupleMDA's: the common ones for two nodes, the node-specific ones for one."""
    through: str | None = None
    every: bool = False
    """Instead of that default, all that the schema allows, up to three hops."""


@dataclass(frozen=True)
class Paths:
    counts: dict[Metapath, int]
    shown: list[Instance]

    @property
    def left_out(self) -> int:
        return sum(self.counts.values()) - len(self.shown)


@dataclass(frozen=True)
class Overview:
    counts: pd.DataFrame
    """The `count` of each node type and each relation, by `name`."""
    examples: list[Node]
    """The best studied diseases, or drugs."""


@dataclass(frozen=True)
class Profile:
    properties: dict[str, Any]
    relatives: dict[str, list[Node]]


def overview(workspace: Workspace) -> Overview:
    def work(transaction: Transaction) -> Overview:
        examples = [
            node for task in TASKS.values() for node in nodes.best_studied(transaction, task, 5)
        ]
        return Overview(nodes.census(transaction), examples)

    return workspace.database.read(work)


def profile(workspace: Workspace, node: Node) -> Profile:
    return workspace.database.read(
        lambda t: Profile(nodes.properties(t, node), nodes.relatives(t, node))
    )


def known(workspace: Workspace, name: str, relation: str | None, subtypes: bool) -> pd.DataFrame:
    """The known links of the node with this name, in one relation or in all."""
    if relation is None:
        node = lookup.find(workspace, name)
        return known_links(workspace, node.type, [node.id], subtypes=subtypes)
    chosen, found = relation_named(relation), lookup.find_all(workspace, name)
    if not any(node.type in (chosen.head, chosen.tail) for node in found):
        raise InputError(
            f"{found[0].name} is a {spelled(found[0].type)}, which {chosen} does not join."
        )
    node = lookup.find(workspace, name, sorted({chosen.head, chosen.tail}))
    return known_links(workspace, node.type, [node.id], [chosen], subtypes)


def known_links(
    workspace: Workspace,
    kind: str,
    keys: list[str],
    relations: Sequence[Relation] = (),
    subtypes: bool = False,
) -> pd.DataFrame:
    """Of the nodes with these ids; by default in every relation of their type but the tree."""
    chosen, below = relations or relations_of(kind), subtypes and kind == IS_A.head
    return workspace.database.read(lambda t: nodes.links(t, kind, keys, chosen, below))


def relations_of(kind: str) -> list[Relation]:
    return [r for r in RELATIONS.values() if kind in (r.head, r.tail) and r != IS_A]


def count_metapaths(workspace: Workspace, query: PathQuery) -> pd.DataFrame:
    ends, chosen = _interpret(workspace, query)
    counts = workspace.database.read(lambda transaction: paths.count(transaction, chosen, ends))
    return pd.DataFrame({"metapath": map(str, chosen), "count": counts})


def list_paths(workspace: Workspace, query: PathQuery, limit: int) -> Paths:
    """The metapaths share the limit, so that one with thousands of instances hides no other."""
    require_limit(limit)
    ends, chosen = _interpret(workspace, query)

    def work(transaction: Transaction) -> Paths:
        counts = dict(zip(chosen, paths.count(transaction, chosen, ends), strict=True))
        found = [paths.instances(transaction, path, ends, limit) for path in chosen if counts[path]]
        in_turn = [instance for instance in chain(*zip_longest(*found)) if instance][:limit]
        return Paths(counts, sorted(in_turn, key=lambda instance: chosen.index(instance.metapath)))

    return workspace.database.read(work)


def require_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_PATHS:
        raise InputError(f"The limit is between 1 and {MAX_PATHS:,} paths.")


def path_table(instances: Sequence[Instance]) -> pd.DataFrame:
    """`metapath`, `nodes` (ids), `names`, `pmids` of all hops, and `path`, to read."""
    rows = [
        (
            str(instance.metapath),
            [node.id for node in instance.nodes],
            [node.name for node in instance.nodes],
            sorted({pmid for hop in instance.hops for pmid in hop.pmids}),
            " > ".join(_names_with_arms(instance)),
        )
        for instance in instances
    ]
    return pd.DataFrame(rows, columns=["metapath", "nodes", "names", "pmids", "path"])


def query(
    workspace: Workspace, cypher: str, parameters: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Run a query that only reads."""
    return console.run(workspace.database, cypher, parameters or {})


def _names_with_arms(instance: Instance) -> list[str]:
    names = []
    for place, node in enumerate(instance.nodes):
        hops = instance.hops[max(place - 1, 0) : place + 1] if node.type == "mirna" else ()
        arms = sorted({arm for hop in hops for arm in hop.arms if arm not in node.name})
        names.append(f"{node.name} ({'/'.join(arms)})" if arms else node.name)
    return names


def _interpret(workspace: Workspace, query: PathQuery) -> tuple[Ends, list[Metapath]]:
    asked = [Metapath.parse(text) for text in query.metapaths]
    places = (0, -1) if query.end else (0,)
    kinds = [
        k for k in LABELS if not asked or any(p.types[at] == k for p in asked for at in places)
    ]
    start = lookup.find(workspace, query.start, kinds)
    end = lookup.find(workspace, query.end, kinds) if query.end else None
    through = tuple(lookup.find_all(workspace, query.through)) if query.through else ()
    first_type = asked[0].types[0] if asked else MIRNA_DISEASE.head
    if end and start.type != first_type == end.type:
        start, end = end, start
    for path in asked:
        if path.types[0] != start.type or (end and path.types[-1] != end.type):
            raise InputError(
                f"{path} does not run from a {start.type}{f' to a {end.type}' if end else ''}."
            )
    return Ends(start, end, through), asked or _default_metapaths(
        start.type, end.type if end else None, query.every
    )


def _default_metapaths(start: str, end: str | None, every: bool) -> list[Metapath]:
    papers = metapaths.COMMON if end else metapaths.NODE_SPECIFIC
    fitting = [path for path in papers if (path.types[0], path.types[-1]) == (start, end or start)]
    if fitting and not every:
        return fitting
    return list(metapaths.derive(start, end or start, (2, 3) if end or every else (2,)))
