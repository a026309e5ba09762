"""What a file claims, row by row, before its names are given identities."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mirlink.core.names.resolver import flaw
from mirlink.core.names.text import tidy
from mirlink.core.reports import Direction, Effect, Origin
from mirlink.loaders.tables.body import Body


class Finding(NamedTuple):
    """What a row says beyond its pair and its papers, under the names that a `Report` has."""

    year: int | None = None
    arm: str | None = None
    """Where it is known from elsewhere than the miRNA's name, such as the sentence."""
    kind: str | None = None
    direction: Direction | None = None
    effect: Effect | None = None
    text: str | None = None


class Claim(NamedTuple):
    """One row's claim that two things are linked."""

    line: int
    head: str
    tail: str
    pmids: tuple[str, ...] = ()
    skip: str = ""
    """Why the row does not count, where its own columns say so."""
    head_id: str = ""
    """An id that the row gives beside the name. It is trusted first; `tail_id` likewise."""
    tail_id: str = ""
    finding: Finding = Finding()


@dataclass(frozen=True)
class Claims:
    origin: Origin
    rows: list[Claim]
    real_arms: bool = True
    """Whether a `-5p` or `-3p` on a miRNA's name was really observed."""
    notices: list[str] = field(default_factory=list)

    def names(self, kind: str) -> set[str]:
        """Those of one type, in the rows that count."""
        relation, rows = self.origin.relation, [row for row in self.rows if not row.skip]
        heads = {row.head for row in rows} if relation.head == kind else set()
        return heads | ({row.tail for row in rows} if relation.tail == kind else set())


@lru_cache(maxsize=2**16)
def pmids(cell: str) -> tuple[str, ...]:
    """The PubMed ids in a cell. Parts of a DOI, a PMC id or a citation are not taken for one."""
    text = re.sub(r"(?i)pmids?:?|pubmed:|https?://\S*pubmed[^\s\d]*(\d+)/?", r" \1 ", tidy(cell))
    if re.fullmatch(r"\d{1,2}([,.' ]\d{3}){2}", text.strip()):
        text = re.sub(r"\D", "", text)  # One id, shown with thousands separators.
    words = [
        word.removesuffix(".0") for word in re.split(r"[\s,;|\[\]']+|(?<=\d{7})/+(?=\d{7})", text)
    ]
    numbers = [word for word in words if re.fullmatch(r"[1-9][0-9]{4,8}", word)]
    only_numbers = len(numbers) == sum(map(bool, words))
    return tuple(number for number in numbers if only_numbers or len(number) >= 7)


def unreadable_pmids(body: Body, column: int | None) -> list[str]:
    """A notice, if any cell of the PMID column holds something else."""
    cells = ((row, row.cell(column)) for row in body.rows)
    found = [row for row, cell in cells if cell and not pmids(cell) and not flaw(cell)]
    return [
        f"{body.table.path.name} line {row.line}: {row.cell(column)[:40]!r} is no PMID. "
        f"Such rows ({len(found)}) load without a paper."
        for row in found[:1]
    ]


def other_species(cell: str) -> str:
    """The reason to skip a row with this in its species column, or an empty string."""
    human = re.search(
        r"(?i)(?<!non[- ])\b(homo[ _]sapiens|h\. ?sapiens|humans?|hsa?|9606)\b", tidy(cell)
    )
    return "" if human or flaw(cell) else "not human"


def denial(cell: str) -> str:
    """Likewise for a column that says whether the link holds."""
    denied = re.fullmatch(r"(?i)0(\.0)?|-1|false|no|negative|non.?functional.*", cell)
    return "reported as non-functional or negative" if denied else ""
