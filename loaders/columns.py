"""Which rows and columns of a user's own table hold its edges."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from mirlink.core.errors import InputError
from mirlink.core.graph import Origin
from mirlink.core.names.resolver import flaw
from mirlink.core.names.text import fold
from mirlink.core.schema import Relation, spelled
from mirlink.loaders.claims import Claim, Claims, other_species, pmids
from mirlink.loaders.reader import Row, Table

TITLE_ROWS = 50
"""How far down a header is looked for."""
_SAMPLE_ROWS = 300

Recogniser = Callable[[str, str], str | None]
"""From a node type and a cell to the id of what it names, if it is recognisably of that type."""

_TYPE_HEADINGS = {
    "mirna": "(mature|human)?(mir|mirna|microrna|mirbase)",
    "disease": "disease|disorder|condition|phenotype|diagnosis|cancer|mesh",
    "drug": "drug|drugbank|compound|chemical|smallmolecule",
    "mrna": "mrna|(target)?gene|target|symbol|transcript|refseq|entrez",
    "protein": "(target)?protein|target",
    "lncrna": "lncrna|lincrna|lnc|ncrna",
    "microbe": "microbe|microorganism|bacteri(a|um)|taxon",
    "circrna": "circrna|circ|circbase",
}
_PMID_HEADING = re.compile(r"(references?)?(pmid|pubmed)s?(ids?)?|references?")
_LETTER = re.compile(r"[^\W\d]")
_SPECIES_HEADING = re.compile(r"species|organism")
_NEUTRAL_HEADING = re.compile(
    r"(source|target|from|to|head|tail|child|parent|name|id|node|entity|col|column|field)\d?"
    r"|v\d|score|notes?|comments?|evidence"
)


@dataclass(frozen=True)
class Layout:
    """What the user has said about the table; None is left to be worked out."""

    columns: tuple[str, str] | None = None
    """The head's and the tail's, each by heading or by number from 1."""
    header: bool | None = None


def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", fold(cell))


def claims(table: Table, origin: Origin, layout: Layout, recognise: Recogniser) -> Claims:
    sheet = _Sheet(table, origin.relation, layout, recognise)
    head, tail = sheet.name_columns()
    require_whole_names(table, sheet.rows, sheet.header, [head, tail])
    pmid = sheet.pmid_column(taken=(head, tail))
    species = next((c for c in sheet.headed(_SPECIES_HEADING) if c not in (head, tail)), None)
    roles = {spelled(origin.relation.head): head, spelled(origin.relation.tail): tail, "PMID": pmid}
    found = ", ".join(f"{role} from {sheet.label(c)}" for role, c in roles.items() if c is not None)
    return Claims(
        origin,
        [
            Claim(
                row.line,
                row.cell(head),
                row.cell(tail),
                pmids(row.cell(pmid)),
                "a comment" if _is_comment(row) else other_species(row.cell(species)),
            )
            for row in sheet.rows
        ],
        notices=[f"Reading {found}, starting at line {sheet.rows[0].line}."],
    )


def require_whole_names(
    table: Table, rows: Sequence[Row], header: Row | None, columns: Sequence[int]
) -> None:
    """Refuse a row in which a separator has cut a name in two, or a quote has joined lines."""
    if table.separator is None:
        return
    for row in rows:
        names = [row.cell(column) for column in columns]
        if any(table.separator in name and re.search(r"[\r\n]", name) for name in names):
            raise InputError(
                f"{table.path}, line {row.line}: a name runs over several lines. "
                "A quotation mark is probably left open."
            )
        if _is_cut(row, table.separator, header, columns) and not _is_comment(row):
            raise InputError(
                f"{table.path}, line {row.line}: a name seems cut in two by an unquoted "
                f"{table.separator!r} ({table.separator.join(row.cells)[:80]!r}). "
                "Put the name in double quotes, or separate the columns with tabs."
            )


def _is_cut(row: Row, separator: str, header: Row | None, columns: Sequence[int]) -> bool:
    if header and len(row.cells) > len(header.cells) and separator in " ,":
        return True
    if separator == " ":
        return not header and bool(_LETTER.search("".join(row.cells[2:])))
    # Prose puts a space after a comma; a file that does so everywhere is only padded.
    if separator != "," or all(cell.startswith(" ") for cell in row.cells[1:] if cell):
        return False
    after = [row.cells[c + 1] for c in columns if c + 1 < len(row.cells)]
    return any(cell.startswith(" ") and _LETTER.match(cell.lstrip()) for cell in after)


def is_header(row: Row) -> bool:
    """Whether a row is beyond doubt a header: at least two of its cells are headings."""
    return sum(map(_is_heading, row.cells)) > 1


def _is_heading(cell: str) -> bool:
    patterns = [*map(_type_heading, _TYPE_HEADINGS), _PMID_HEADING, _NEUTRAL_HEADING]
    return any(pattern.fullmatch(heading(cell)) for pattern in patterns)


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("#") and not flaw(row.cells[0])


def _type_heading(kind: str) -> re.Pattern[str]:
    return re.compile(f"({_TYPE_HEADINGS[kind]})s?(name|id|symbol|accession|term|type)?s?")


@dataclass(frozen=True)
class _Sheet:
    table: Table
    relation: Relation
    layout: Layout
    recognise: Recogniser

    @cached_property
    def header(self) -> Row | None:
        """The last row of headings above the data. Whatever stands above it is a title."""
        if self.layout.header is False:
            return None
        header = None
        for row in self._wide_rows[:TITLE_ROWS]:
            if self._names_something(row):
                break
            if self._has_headings(row):
                header = row
            elif header:
                break
        if header and self._has_row_names(header):
            return Row(header.line, ["", *header.cells])
        return header or (self._wide_rows[0] if self.layout.header else None)

    @cached_property
    def rows(self) -> list[Row]:
        if self.header:
            rows = [r for r in self.table.rows if r.line > self.header.line]
            rows = [r for r in rows if r.cells != self.header.cells]
        else:
            wide = [r for r in self._wide_rows if not _is_comment(r)] or self._wide_rows
            start = next(r for r in self.table.rows if r == wide[0] or self._names_something(r))
            rows = [r for r in self.table.rows if r.line >= start.line]
            self._require_data_first(rows)
        if not rows:
            raise InputError(f"{self.table.path} has a header, but no rows below it.")
        return rows

    def label(self, column: int) -> str:
        title = self.header and self.header.cell(column)
        return f"column {column + 1}" + (f" ({title[:40]})" if title else "")

    def headed(self, pattern: re.Pattern[str]) -> list[int]:
        cells = self.header.cells if self.header else []
        return [column for column, cell in enumerate(cells) if pattern.fullmatch(heading(cell))]

    def name_columns(self) -> tuple[int, int]:
        if self.layout.columns:
            head, tail = map(self._named_column, self.layout.columns)
            if head == tail:
                raise InputError("--columns needs two different columns.")
            return head, tail
        kinds = (self.relation.head, self.relation.tail)
        filled = sorted({c for row in self._sample for c in range(len(row.cells)) if row.cell(c)})
        worded = [c for c in filled if any(_LETTER.search(r.cell(c)) for r in self._sample)]
        patterns = list(map(_type_heading, kinds))
        if kinds[0] == kinds[1]:
            patterns = [re.compile("child|subtype"), re.compile("parent|supertype")]
        merits = [
            {c: self._merit(kind, c, c in self.headed(pattern), c in worded) for c in filled}
            for kind, pattern in zip(kinds, patterns, strict=True)
        ]
        scores = {(h, t): merits[0][h] + merits[1][t] for h, t in permutations(filled, 2)}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if not ranked:
            raise self._one_column()
        rivals = [p for p in ranked[1:] if scores[p] > scores[ranked[0]] - 0.2]
        if any(not self._agree(ranked[0], rival) for rival in rivals):
            raise InputError(
                f"{self.table.path}: cannot tell which columns hold the {spelled(kinds[0])} and "
                f"the {spelled(kinds[1])}. Give both, in that order, by heading or number, as in "
                f"--columns {ranked[0][0] + 1},{ranked[0][1] + 1}."
            )
        self._require_right_types(ranked[0])
        return ranked[0]

    def pmid_column(self, taken: tuple[int, int]) -> int | None:
        if self.header:
            headed = self.headed(_PMID_HEADING)
            return max(
                headed,
                key=lambda c: sum(bool(pmids(r.cell(c))) for r in self._sample),
                default=None,
            )
        for column in range(max(len(row.cells) for row in self._sample)):
            found = [pmids(cell) for r in self._sample if flaw(cell := r.cell(column)) != "no name"]
            plausible = all(ids and all(7 <= len(pmid) <= 8 for pmid in ids) for ids in found)
            if found and plausible and column not in taken:
                return column
        return None

    @cached_property
    def _wide_rows(self) -> list[Row]:
        rows = [row for row in self.table.rows if sum(bool(c.strip()) for c in row.cells) > 1]
        if not rows:
            raise self._one_column()
        return rows

    @cached_property
    def _sample(self) -> list[Row]:
        rows = [row for row in self.rows if not _is_comment(row)]
        return rows[:: len(rows) // _SAMPLE_ROWS + 1]

    def _has_row_names(self, header: Row) -> bool:
        """R writes a number before each row, and no heading above those numbers."""
        below = [row for row in self.table.rows if row.line > header.line][:_SAMPLE_ROWS]
        wider = any(len(row.cells) == len(header.cells) + 1 for row in below)
        return wider and all(row.cell(0).isdigit() for row in below)

    def _has_headings(self, row: Row) -> bool:
        asked = [heading(name) for name in self.layout.columns or () if not name.isdigit()]
        return any(_is_heading(cell) or heading(cell) in asked for cell in row.cells)

    def _names_something(self, row: Row) -> bool:
        """Whether a cell is a recognisable name. `cancer` and `disease` are headings first."""
        if is_header(row) or _is_comment(row):
            return False
        kinds = (self.relation.head, self.relation.tail)
        cells = [cell for cell in row.cells if cell.strip() and not _is_heading(cell)]
        return any(self.recognise(kind, cell) for cell in cells for kind in kinds)

    def _require_data_first(self, rows: list[Row]) -> None:
        if self.layout.header is None and not self._names_something(rows[0]):
            later = [self._names_something(row) for row in rows[1:_SAMPLE_ROWS]]
            if sum(later) * 2 > len(later):
                raise InputError(
                    f"{self.table.path}, line {rows[0].line}: cannot tell whether "
                    f"{', '.join(rows[0].cells)[:80]!r} is a header or an edge. "
                    "Say so with --header or --no-header."
                )

    def _merit(self, kind: str, column: int, headed: bool, worded: bool) -> float:
        """Recognised names count most, then the heading, then holding words at all."""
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
        kinds = (self.relation.head, self.relation.tail)
        return all(
            one == other
            or all(
                (self.recognise(kind, row.cell(one)) or fold(row.cell(one)))
                == (self.recognise(kind, row.cell(other)) or fold(row.cell(other)))
                for row in self._sample
            )
            for kind, one, other in zip(kinds, first, second, strict=True)
        )

    def _require_right_types(self, columns: tuple[int, int]) -> None:
        """Refuse a file of another relation, whose names would all become new nodes."""
        for kind, column in zip((self.relation.head, self.relation.tail), columns, strict=True):
            if self._share(kind, column) > 0.1 or column in self.headed(_type_heading(kind)):
                continue
            for other in ("mirna", "disease", "drug", "mrna"):
                if self._share(other, column) > 0.5:
                    raise InputError(
                        f"{self.table.path}: {self.label(column)} holds {spelled(other)} names, "
                        f"not {spelled(kind)} names. Check --relation, or insist with --columns."
                    )

    def _named_column(self, name: str) -> int:
        if matches := self.headed(re.compile(re.escape(heading(name)))):
            return matches[0]
        if name.isdecimal() and 1 <= int(name) <= max(len(row.cells) for row in self.rows):
            return int(name) - 1
        headings = f" Its headings are: {', '.join(self.header.cells)}." if self.header else ""
        raise InputError(f"{self.table.path} has no column {name!r}.{headings}")

    def _one_column(self) -> InputError:
        return InputError(
            f"{self.table.path} has one column, and an edge needs two. "
            "If it has more, give their separator with --separator."
        )
