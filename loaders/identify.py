"""From claims to a contribution: each name gets its node, and each row is accounted for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import pandas as pd

from mirlink.core.graph import Contribution, Evidence, Identity, Origin, Pair
from mirlink.core.names import mirna
from mirlink.core.names.resolver import GENE_TYPES, Resolver, Status, flaw
from mirlink.core.names.text import one_line
from mirlink.core.schema import Relation, spelled
from mirlink.loaders.claims import Claims

MAX_NAME_LENGTH = 500
_MIRNA_GENE = re.compile(r"(HSA-)?(MIR-?(LET)?|LET)-?\d+(?!.*HG$)[A-Z]{0,2}[-\dP]*")

NodeLists = Mapping[str, Mapping[str, Sequence[str]]]
"""By source and node type, the names that a source lists apart from its edges."""


@dataclass(frozen=True)
class Parsed:
    contribution: Contribution
    report: pd.DataFrame
    """For each origin: `source`, `relation`, and `rows` = `loaded` + `duplicates` + `skipped`."""
    skipped: pd.DataFrame
    """For each skipped row: `file`, `line`, `head`, `tail`, `reason`, and `detail`."""
    notices: list[str]


class _Identified(NamedTuple):
    node: str | None
    reason: str = ""
    detail: str = ""


def identify(
    files: Iterable[Claims], resolver: Resolver | None, lists: NodeLists | None = None
) -> Parsed:
    """With no resolver, a node's id is its name as the file has it."""
    namer = _Namer(resolver)
    evidence: dict[Origin, dict[Pair, set[Evidence]]] = {}
    skipped: list[tuple[str, int, str, str, str, str]] = []
    report, notices = [], []
    for claims in files:
        origin, relation = claims.origin, claims.origin.relation
        pairs = evidence[origin] = defaultdict(set)
        skipped_before = len(skipped)
        for row in claims.rows:
            head_name = namer.trusted(relation.head, row.head, row.head_id)
            tail_name = namer.trusted(relation.tail, row.tail, row.tail_id)
            head = namer.identify(relation.head, head_name)
            tail = namer.identify(relation.tail, tail_name)
            loop = relation.head == relation.tail and head.node == tail.node
            disguised = bool(resolver) and _disguises_a_link(relation, head.node, tail.node)
            reason = (
                row.skip
                or ("a miRNA gene" if disguised else "")
                or head.reason
                or tail.reason
                or ("a link to itself" if loop else "")
            )
            if reason or head.node is None or tail.node is None:
                detail = "" if row.skip else head.detail or tail.detail
                skipped.append((origin.file, row.line, row.head, row.tail, reason, detail))
                continue
            namer.keep(relation.head, head.node, head_name)
            namer.keep(relation.tail, tail.node, tail_name)
            mirna_name = {relation.head: row.head, relation.tail: row.tail}.get("mirna", "")
            arm = _arm(mirna_name) if claims.real_arms else ""
            written = one_line(row.head), one_line(row.tail)
            pairs[head.node, tail.node].update(
                Evidence(origin.source, pmid, *written, arm) for pmid in row.pmids or [""]
            )
        rows, lost = len(claims.rows), len(skipped) - skipped_before
        report.append(
            (origin.source, relation.name, rows, len(pairs), rows - lost - len(pairs), lost)
        )
        notices += claims.notices

    listed = {
        source: {kind: namer.keep_all(kind, names) for kind, names in by_kind.items()}
        for source, by_kind in (lists or {}).items()
    }
    identity = Identity.RESOLVED if resolver else Identity.AS_PUBLISHED
    return Parsed(
        Contribution(identity, namer.nodes, evidence, listed),
        pd.DataFrame(
            report, columns=["source", "relation", "rows", "loaded", "duplicates", "skipped"]
        ),
        pd.DataFrame(skipped, columns=["file", "line", "head", "tail", "reason", "detail"]),
        notices,
    )


def _disguises_a_link(relation: Relation, head: str | None, tail: str | None) -> bool:
    """A miRNA's own gene, linked to a disease, would leak miRNA-disease links into training."""
    ends = {relation.head: head, relation.tail: tail}
    genes = (ends.get(kind) or "" for kind in GENE_TYPES)
    return "disease" in ends and any(map(_MIRNA_GENE.fullmatch, genes))


@cache
def _arm(name: str) -> str:
    parts = mirna.parse(name)
    return parts.arm if parts else ""


class _Namer:
    def __init__(self, resolver: Resolver | None) -> None:
        self.nodes: dict[str, dict[str, dict[str, object]]] = defaultdict(dict)
        self.identify = cache(self._identify)
        self._resolver = resolver

    def trusted(self, kind: str, name: str, given_id: str) -> str:
        """What to go by, of a row's name and its id."""
        if not self._resolver or flaw(given_id) or self._resolver.overrides(kind, name):
            return name
        known = self._resolver.resolve(kind, given_id).status is Status.RESOLVED
        return given_id if known or kind == "circrna" else name

    def keep(self, kind: str, node: str, name: str) -> None:
        if node not in self.nodes[kind]:
            self.nodes[kind][node] = (
                self._resolver.properties(kind, name)
                if self._resolver
                else {"name": name, "synonyms": [], "status": "as-published"}
            )

    def keep_all(self, kind: str, names: Sequence[str]) -> list[str]:
        found = {node: name for name in names if (node := self.identify(kind, name).node)}
        for node, name in found.items():
            self.keep(kind, node, name)
        return list(found)

    def _identify(self, kind: str, name: str) -> _Identified:
        if len(name) > MAX_NAME_LENGTH:
            return _Identified(None, f"{spelled(kind)}: longer than {MAX_NAME_LENGTH} characters")
        if self._resolver is None:
            fault = flaw(name)
            return _Identified(None, f"{spelled(kind)}: {fault}") if fault else _Identified(name)
        found = self._resolver.resolve(kind, name)
        if found.node:
            return _Identified(found.node)
        return _Identified(None, f"{spelled(kind)}: {found.reason}", " or ".join(found.candidates))
