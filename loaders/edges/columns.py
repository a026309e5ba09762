"""Which columns of a user's own table hold its edges."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations

from mirlink.core.errors import InputError
from mirlink.core.names import mirna
from mirlink.core.names.resolver import flaw
from mirlink.core.names.text import fold
from mirlink.core.reports import Origin
from mirlink.core.schema import spelled
from mirlink.loaders.edges.claims import Claim, Claims
from mirlink.loaders.tables import body, headings
from mirlink.loaders.tables.body import LETTER, Body, is_comment
from mirlink.loaders.tables.cells import denial, other_species, pmids, unreadable_pmids
from mirlink.loaders.tables.reader import Row, Table

_SAMPLE_ROWS = 300
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")

Recogniser = Callable[[str, str], str | None]
"""From a node type and a cell to the id of what it names, if it is recognisably of that type."""


@dataclass(frozen=True)
class Layout:
    """What the user has said about the table; None is left to be worked out."""

    columns: tuple[str, str] | None = None
    """The head's and the tail's, each by heading or by number from 1."""
    header: bool | None = None


def claims(table: Table, origin: Origin, layout: Layout, recognise: Recogniser) -> Claims:
    kinds = origin.relation.head, origin.relation.tail
    found = body.of_pairs(
        table, layout.header, partial(_is_edge, kinds, recognise), layout.columns or ()
    )
    sheet = _Sheet(found, kinds, recognise)
    if table.separator == " ":
        found.require_whole_names([0, 1])
    names = head, tail = (
        sheet.named_columns(layout.columns) if layout.columns else sheet.name_columns()
    )
    pmid = sheet.pmid_column(names)
    found.require_whole_names(names)
    sheet.require_no_spill(names, pmid)
    checks = [(column, denial) for column in sheet.headed(headings.VERDICT)]
    if "microbe" not in kinds:
        checks = [(column, other_species) for column in sheet.headed(headings.SPECIES)] + checks

    def reason_to_skip(row: Row) -> str:
        if is_comment(row):
            return "a comment"
        for column, check in checks:
            if column not in names and (reason := check(row.cell(column))):
                return reason
        return ""

    rows = [
        Claim(r.line, r.cell(head), r.cell(tail), pmids(r.cell(pmid)), reason_to_skip(r))
        for r in found.rows
    ]
    roles = [(spelled(kinds[0]), head), (spelled(kinds[1]), tail), ("PMID", pmid)]
    used = ", ".join(f"{role} from {sheet.label(c)}" for role, c in roles if c is not None)
    notice = f"Reading {used}, starting at line {rows[0].line}."
    return Claims(origin, rows, notices=[notice, *unreadable_pmids(found, pmid)])


def _is_edge(kinds: tuple[str, str], recognise: Recogniser, row: Row) -> bool:
    """A miRNA's name stands in no title or header; any other name needs its partner beside it."""
    if "mirna" in kinds and any(mirna.parse(cell) for cell in row.cells):
        return True
    cells = [cell for cell in row.cells if cell.strip() and not headings.is_heading(cell)]
    named = [any(recognise(kind, cell) for cell in cells) for kind in kinds]
    return all(named) or (any(named) and "mirna" not in kinds and not headings.count(row))


@dataclass(frozen=True)
class _Sheet:
    body: Body
    kinds: tuple[str, str]
    recognise: Recogniser

    def label(self, column: int) -> str:
        title = self.body.header.cell(column) if self.body.header else ""
        return f"column {column + 1}" + (f" ({title[:40]})" if title else "")

    def headed(self, pattern: re.Pattern[str]) -> list[int]:
        cells = self.body.header.cells if self.body.header else []
        return [column for column, cell in enumerate(cells) if headings.fits(pattern, cell)]

    def named_columns(self, names: tuple[str, str]) -> tuple[int, int]:
        head, tail = map(self._named_column, names)
        if head == tail:
            raise InputError("--columns needs two different columns.")
        return head, tail

    def name_columns(self) -> tuple[int, int]:
        patterns = [headings.OF_TYPE[kind] for kind in self.kinds]
        if self.kinds[0] == self.kinds[1]:
            patterns = [headings.CHILD, headings.PARENT]
        columns = range(max([2, *(len(row.cells) for row in self._sample)]))
        heads, tails = (
            [self._merit(kind, column, column in self.headed(pattern)) for column in columns]
            for kind, pattern in zip(self.kinds, patterns, strict=True)
        )
        scores = {
            (head, tail): heads[head] + tails[tail] for head, tail in permutations(columns, 2)
        }
        best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
        if any(
            scores[pair] > scores[best] - 0.2 and not self._agree(best, pair) for pair in others
        ):
            raise InputError(
                f"{self.body.table.path}: cannot tell which columns hold the "
                f"{spelled(self.kinds[0])} and the {spelled(self.kinds[1])}. Give both, in that "
                f"order, by heading or number, as in --columns {best[0] + 1},{best[1] + 1}."
            )
        self._require_right_types(best)
        return best

    def pmid_column(self, taken: tuple[int, int]) -> int | None:
        if self.body.header:
            cited = {
                c: sum(bool(pmids(r.cell(c))) for r in self._sample)
                for c in self.headed(headings.PMID)
            }
            return max(cited, key=cited.__getitem__, default=None)
        for column in range(max(len(row.cells) for row in self.body.rows)):
            cells = [cell for row in self._sample if flaw(cell := row.cell(column)) != "no name"]
            plausible = all(
                pmids(c) and all(7 <= len(pmid) <= 8 for pmid in pmids(c)) for c in cells
            )
            if plausible and column not in taken and not all(map(_COMPACT_DATE.fullmatch, cells)):
                return column
        return None

    def require_no_spill(self, names: tuple[int, int], pmid: int | None) -> None:
        """Refuse a name whose next cells complete it to another, as `Carcinoma,Renal Cell` does."""
        for kind, column in zip(self.kinds, names, strict=True):
            unaccounted = self.body.header is None or column + 1 == pmid
            spills = kind == "disease" and self.body.table.separator == ","
            if not spills or not unaccounted or column + 1 in names:
                continue
            for row in self.body.rows:
                if LETTER.search(row.cell(column + 1)):
                    longer = (
                        self.recognise(kind, ", ".join(row.cells[column : column + n]))
                        for n in (2, 3, 4)
                    )
                    if set(longer) - {None, self.recognise(kind, row.cell(column))}:
                        raise self.body.cut_error(row)

    @cached_property
    def _sample(self) -> list[Row]:
        rows = [row for row in self.body.rows if not is_comment(row)]
        return rows[:: len(rows) // _SAMPLE_ROWS + 1]

    def _merit(self, kind: str, column: int, headed: bool) -> float:
        """Recognised names count most, then the heading, then holding words at all."""
        cells = [row.cell(column) for row in self._sample]
        if all(headings.is_heading(cell) for cell in cells) and not headed:
            return 0.3  # A column of types, such as `disease`, which MeSH has a term for.
        worded = any(map(LETTER.search, cells))
        return (
            self._share(kind, column) * (1 if worded or headed else 0.1)
            + 0.6 * headed
            + 0.3 * worded
        )

    def _share(self, kind: str, column: int) -> float:
        cells = [cell for row in self._sample if (cell := row.cell(column))]
        return sum(bool(self.recognise(kind, cell)) for cell in cells) / max(len(self._sample), 1)

    def _agree(self, first: tuple[int, int], second: tuple[int, int]) -> bool:
        """Whether two choices of columns, such as names and ids, mean the same things."""

        def meanings(kind: str, column: int) -> list[str]:
            return [
                self.recognise(kind, r.cell(column)) or fold(r.cell(column)) for r in self._sample
            ]

        choices = zip(self.kinds, first, second, strict=True)
        return all(
            one == other or meanings(k, one) == meanings(k, other) for k, one, other in choices
        )

    def _require_right_types(self, columns: tuple[int, int]) -> None:
        """Refuse a file of another relation, whose names would all become new nodes."""
        for kind, column in zip(self.kinds, columns, strict=True):
            if self._share(kind, column) > 0.1 or column in self.headed(headings.OF_TYPE[kind]):
                continue
            for other in ("mirna", "disease", "drug", "mrna"):
                if self._share(other, column) > 0.5:
                    raise InputError(
                        f"{self.body.table.path}: {self.label(column)} holds "
                        f"{spelled(other)} names, not {spelled(kind)} names. "
                        "Check --relation, or insist with --columns."
                    )

    def _named_column(self, name: str) -> int:
        titles = self.body.header.cells if self.body.header else []
        if headings.squeezed(name) in (squeezed := list(map(headings.squeezed, titles))):
            return squeezed.index(headings.squeezed(name))
        if name.isdecimal() and 1 <= int(name) <= max(len(row.cells) for row in self.body.rows):
            return int(name) - 1
        listed = f" Its headings are: {', '.join(titles)}." if titles else ""
        raise InputError(f"{self.body.table.path} has no column {name!r}.{listed}")
