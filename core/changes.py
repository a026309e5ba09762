"""What a load does to one source's evidence, and what it would take to undo that."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from mirlink.core.reports import Entry, Pair, Report
from mirlink.core.schema import Relation


@dataclass(frozen=True)
class Change:
    """The difference in what a source says of a relation, over all of its releases."""

    source: str
    relation: Relation
    pairs_before: int
    reports_before: int
    added: int
    """Pairs, as is `removed`."""
    removed: int
    removed_papers: int
    """The papers that are no longer cited for a pair that they were cited for."""
    withdrawn: list[Entry]
    """The reports whose pair, paper or finding the source no longer gives."""

    @classmethod
    def between(
        cls, source: str, relation: Relation, old: Collection[Entry], new: Collection[Entry]
    ) -> Self:
        before, after = {entry.pair for entry in old}, {entry.pair for entry in new}
        gone = set(old).difference(new) if old else set()
        kept: dict[tuple[Pair, int | None], list[Report]] = defaultdict(list)
        for entry in new if gone else ():
            for pmid in {entry.report.pmid, None}:
                kept[entry.pair, pmid].append(entry.report)
        withdrawn = [
            entry
            for entry in gone
            if not any(other.covers(entry.report) for other in kept[entry.pair, entry.report.pmid])
        ]
        uncited = {e.report.pmid for e in withdrawn if not kept[e.pair, e.report.pmid]} - {None}
        added, removed = len(after - before), len(before - after)
        return cls(source, relation, len(before), len(old), added, removed, len(uncited), withdrawn)
