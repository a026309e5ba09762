"""From a user's own table to its claims. Every column is either read or named in a note."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from mirlink.core.messages import counted
from mirlink.core.names import mirna
from mirlink.core.names.text import fold, listing
from mirlink.core.reports import Origin
from mirlink.core.schema import spelled
from mirlink.loaders.edges import finding_columns, matrices, name_columns, row_filters
from mirlink.loaders.edges.claims import Claim, Claims, Finding
from mirlink.loaders.edges.name_columns import End, Kinds, Recogniser
from mirlink.loaders.tables import cells, headings
from mirlink.loaders.tables.body import LETTER, Body, is_comment, of_pairs
from mirlink.loaders.tables.numbers import is_missing
from mirlink.loaders.tables.reader import Row, Table

_FOOTNOTE = re.compile(r"(?i)[*†‡]|(notes?|source|abbreviations?|legend)\s*[:.]")

_DITTO = re.compile(r"""(?i)[〃"”″]|''|ditto|idem|(same )?as above""")
_HEALTHY = re.compile(r"(?i)(healthy|normal)( (control|donor|volunteer|tissue)s?)?|controls?")


@dataclass(frozen=True)
class Layout:
    """What the user has said about the table; None is left to be worked out."""

    columns: tuple[str, str] | None = None
    """The head's and the tail's, each by heading or by number from 1."""
    header: bool | None = None


def claims(
    table: Table, origin: Origin, layout: Layout, keep: str | None, recognise: Recogniser
) -> Claims:
    """Read a list of pairs or a matrix. `keep` is the user's choice of rows, if there is one."""
    kinds = origin.relation.head, origin.relation.tail
    keeps_all = fold(keep or "") == row_filters.KEEP_ALL
    may_be_matrix = layout.columns is None and layout.header is not False
    if matrix := may_be_matrix and matrices.melted(table, kinds, recognise, keeps_all):
        body, note = matrix
        ends = name_columns.given(body, kinds, ("1", "2"))
    else:
        body = of_pairs(
            table, layout.header, partial(_is_link, kinds, recognise), layout.columns or ()
        )
        if table.separator == " ":
            body.require_whole_names([0, 1])
        ends = (
            name_columns.given(body, kinds, layout.columns)
            if layout.columns
            else name_columns.find(body, kinds, recognise)
        )
    if keep is None:
        row_filters.require_no_negative_section(body)
    reading = _Reading(body, ends, keep, recognise)
    if not matrix:
        used = ", ".join(f"{role} from {body.label(column)}" for role, column in reading.roles)
        note = f"Reading {used}, starting at line {body.rows[0].line}."
    return Claims(
        origin,
        [c for row in body.rows for c in reading.claims(row)],
        notices=[note, *reading.notes()],
    )


def _is_link(kinds: Kinds, recognise: Recogniser, row: Row) -> bool:
    """A miRNA's name stands in no title or header; any other name needs its partner beside it."""
    if "mirna" in kinds and any(mirna.parse(cell) for cell in row.cells):
        return True
    names = [cell for cell in row.cells if cell.strip() and not headings.is_heading(cell)]
    named = [any(recognise(kind, cell) for cell in names) for kind in kinds]
    return all(named) or (any(named) and "mirna" not in kinds and not headings.count(row))


class _Reading:
    """The part that each column plays. A column goes to the first part that it fits."""

    def __init__(
        self, body: Body, ends: tuple[End, End], keep: str | None, recognise: Recogniser
    ) -> None:
        self.body, self.ends, self.recognise = body, ends, recognise
        self.heeds_denials = keep is None
        kinds = ends[0].kind, ends[1].kind
        self.roles = [(spelled(end.kind), end.column) for end in ends]
        self.roles += [(f"{spelled(end.kind)} id", column) for end in ends for column in end.ids]
        self.pmids = finding_columns.pmid_columns(body, self._free())
        self._require_whole_names()
        self.roles += [("PMID", column) for column in self.pmids]
        self.fields = finding_columns.fields(body, self._free(), kinds)
        self.roles += [(field.role, field.column) for field in self.fields]
        self.filters: list[row_filters.Filter] = []
        models = [field.column for field in self.fields if field.name == "kind"]
        self._filter(row_filters.by_species(body, self._free() + models, "microbe" in kinds))
        self._filter(
            row_filters.by_verdict(body, self._free())
            if keep is None
            else row_filters.chosen(body, keep)
        )

    def claims(self, row: Row) -> list[Claim]:
        """One claim, or one for each name where one of the two cells lists several."""
        (head, head_id), (tail, tail_id) = (self._meant(end, row) for end in self.ends)
        pmids = dict.fromkeys(
            pmid for column in self.pmids for pmid in cells.pmids(row.cell(column))
        )
        finding = Finding(
            **{field.name: field.read(row.cell(field.column)) for field in self.fields}
        )
        skip = self._reason_to_skip(row, finding)
        claim = Claim(row.line, head, tail, tuple(pmids), skip, head_id, tail_id, finding)
        heads, tails = self._listed(self.ends[0].kind, head), self._listed(self.ends[1].kind, tail)
        if heads and not tails:
            return [claim._replace(head=name, head_id="") for name in heads]
        if tails and not heads:
            return [claim._replace(tail=name, tail_id="") for name in tails]
        return [claim]

    def notes(self) -> list[str]:
        """Name the columns that were not read, and the cells that could not be."""
        body = self.body
        ignored = [body.label(column) for column in self._free() if body.values(column)]
        notes = [f"Not read: {listing(ignored, 30)}."] if ignored else []
        for column in self.pmids:
            notes += cells.unreadable_pmids(body, column)
        for field in self.fields:
            notes += cells.unreadable(body, field.column, field.understands, field.role)
        return notes + [note for end in self.ends if end.ids for note in self._disagreements(end)]

    def _disagreements(self, end: End) -> list[str]:
        """Notes on the rows whose name and id mean different things, by which of them was used."""
        found = defaultdict(list)
        for row in self.body.rows:
            name, given_id = self._name_and_id(end, row)
            if given_id and self.recognise.differ(end.kind, name, given_id):
                used = "id" if self._meant(end, row)[1] else "name"
                found[used].append(f"line {row.line} ({name[:60]!r} and {given_id})")
        return [
            f"In {counted(len(places), 'row')} the {spelled(end.kind)}'s name and id differ, and "
            f"the {used} was used: first in {places[0]}."
            for used, places in found.items()
        ]

    def _free(self) -> list[int]:
        taken = {column for _, column in self.roles}
        return [column for column in range(self.body.width) if column not in taken]

    def _filter(self, filters: list[row_filters.Filter]) -> None:
        self.filters += filters
        self.roles += [(role, column) for role, column, _ in filters]

    def _listed(self, kind: str, cell: str) -> list[str]:
        """The names in a cell that lists several known ones. A disease's name may have commas."""
        parts = [part.strip() for part in re.split("[;|]" if kind == "disease" else "[;|,]", cell)]
        names = [part for part in parts if part]
        return names if len(names) > 1 and all(self.recognise(kind, n) for n in names) else []

    def _name_and_id(self, end: End, row: Row) -> tuple[str, str]:
        """The first id that is known. It stands in for a name that is missing."""
        name = row.cell(end.column)
        ids = [name_columns.prefixed(prefix, row.cell(c)) for c, prefix in end.ids.items()]
        ids = [text for text in ids if not is_missing(text)]
        known = next((text for text in ids if self.recognise(end.kind, text)), "")
        return (known or ids[0]) if ids and is_missing(name) else name, known

    def _meant(self, end: End, row: Row) -> tuple[str, str]:
        """The name and, unless the name outweighs it, the id."""
        name, given_id = self._name_and_id(end, row)
        return name, given_id and (
            "" if self.recognise.outweighs_id(end.kind, name, given_id) else given_id
        )

    def _reason_to_skip(self, row: Row, finding: Finding) -> str:
        if aside := self._aside(row):
            return aside
        for _, column, reason_for in self.filters:
            if reason := reason_for(row.cell(column)):
                return reason
        # `no effect` denies nothing where the level changed, nor `no change` beside an effect.
        signs = ("direction", "effect") if finding.direction or finding.effect else ()
        denied = any(f.denies(row.cell(f.column)) for f in self.fields if f.name not in signs)
        return cells.NEGATIVE if denied and self.heeds_denials else ""

    def _aside(self, row: Row) -> str:
        """What the row is, if it is no row of data."""
        names = [(end.kind, row.cell(end.column)) for end in self.ends]
        if is_comment(row) or not any(map(str.isalnum, "".join(row.cells))):
            return "a comment"
        if self.body.header and all(
            row.cell(c) == self.body.heading(c) != "" for _, c, _ in self.ends
        ):
            return "a header"
        if any(cells.is_total(name) for _, name in names):
            return "a total"
        if any(_DITTO.fullmatch(name) for _, name in names):
            return "a ditto mark in place of a name"
        if any(kind == "disease" and _HEALTHY.fullmatch(name) for kind, name in names):
            return "a control group"
        first = row.cell(0)
        aside = (
            "a total" if cells.is_total(first) else "a footnote" if _FOOTNOTE.match(first) else ""
        )
        return "" if not aside or all(self.recognise(*name) for name in names) else aside

    def _require_whole_names(self) -> None:
        """Refuse a name whose next cells complete it to another, as `Carcinoma,Renal Cell` does."""
        body, names = self.body, [end.column for end in self.ends]
        body.require_whole_names(names)
        for kind, column, _ in self.ends:
            unaccounted = body.header is None or column + 1 in self.pmids
            spills = kind == "disease" and body.table.separator == ","
            if not spills or not unaccounted or column + 1 in names:
                continue
            for row in body.rows:
                if LETTER.search(row.cell(column + 1)):
                    longer = (", ".join(row.cells[column : column + n]) for n in (2, 3, 4))
                    meant = {self.recognise(kind, name) for name in longer}
                    if meant - {None, self.recognise(kind, row.cell(column))}:
                        raise body.cut_error(row)
