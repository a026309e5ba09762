"""Metapaths: the one declaration that both Cypher and the sparse algebra work from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Self

from mirlink.core.errors import InputError
from mirlink.core.schema import LABELS, RELATIONS, Relation, joining

MAX_HOPS = 5


@dataclass(frozen=True)
class Metapath:
    """Node types joined by relations. An instance ignores direction and never repeats a node."""

    types: tuple[str, ...]
    relations: tuple[Relation, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """The metapath written by its node types, such as `mirna-lncrna-mrna-disease`."""
        types = tuple(text.strip().lower().split("-"))
        if not 1 <= len(types) - 1 <= MAX_HOPS or not set(types) <= LABELS.keys():
            raise InputError(
                f"{text!r} is not a metapath. Join 2 to {MAX_HOPS + 1} node types with hyphens, "
                f"as in mirna-mrna-disease. The types are: {', '.join(LABELS)}."
            )
        return cls(types, tuple(_relation_joining(a, b) for a, b in pairwise(types)))

    @property
    def hops(self) -> int:
        return len(self.relations)

    def reversed(self) -> Self:
        return type(self)(self.types[::-1], self.relations[::-1])

    def clashes(self) -> list[tuple[int, int]]:
        """The pairs of positions at which a walk could meet the same node twice."""
        positions = combinations(range(len(self.types)), 2)
        return [(i, j) for i, j in positions if self.types[i] == self.types[j]]

    def __str__(self) -> str:
        return "-".join(self.types)


def derive(
    start: str, end: str, hops: Iterable[int], relations: Iterable[Relation] = RELATIONS.values()
) -> tuple[Metapath, ...]:
    """Every metapath that the relations allow from one type to another, shortest first."""
    ordered = sorted(relations)

    def extend(path: Metapath, remaining: int) -> Iterator[Metapath]:
        if not remaining:
            yield path
            return
        here = path.types[-1]
        for relation in ordered:
            if here in (relation.head, relation.tail):
                longer = Metapath((*path.types, relation.other(here)), (*path.relations, relation))
                yield from extend(longer, remaining - 1)

    walks = (path for length in hops for path in extend(Metapath((start,), ()), length))
    return tuple(path for path in walks if path.types[-1] == end)


def _relation_joining(first: str, second: str) -> Relation:
    if relation := joining(first, second):
        return relation
    raise InputError(f"No relation joins {first} and {second}, so no metapath can.")


# Table 6 of the CoupleMDA paper.
NODE_SPECIFIC = tuple(
    Metapath.parse(f"{end}-{middle}-{end}")
    for end, middles in {
        "mirna": ("mrna", "drug", "circrna", "lncrna", "protein", "disease"),
        "disease": ("mrna", "drug", "circrna", "lncrna", "microbe", "mirna"),
    }.items()
    for middle in middles
)
COMMON = tuple(
    Metapath.parse(f"mirna-{middle}-disease")
    for middle in (
        "drug",
        "mrna",
        "lncrna",
        "circrna",
        "disease-mirna",
        "drug-mrna",
        "drug-microbe",
        "mrna-drug",
        "mrna-lncrna",
        "protein-drug",
        "protein-mrna",
        "protein-lncrna",
        "lncrna-mrna",
    )
)
