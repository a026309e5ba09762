"""Where a table's rows of data start, below any title and header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from mirlink.core.errors import InputError
from mirlink.core.names.resolver import flaw
from mirlink.loaders.tables import headings
from mirlink.loaders.tables.reader import Row, Table

TITLE_ROWS = 50
"""How far down a header is looked for."""
LETTER = re.compile(r"[^\W\d]")
_PROSE = re.compile(r" [^\W\d].*\S")


@dataclass(frozen=True)
class Body:
    table: Table
    header: Row | None
    rows: list[Row]

    @classmethod
    def below(cls, table: Table, header: Row) -> Self:
        """The header's repeats, as in files that were joined, are no rows."""
        rows = [row for row in table.rows if row.line > header.line and row.cells != header.cells]
        if not rows:
            raise InputError(f"{table.path} has a header, but no rows below it.")
        # R writes a number before each row, and no heading above those numbers.
        wider = any(len(row.cells) == len(header.cells) + 1 for row in rows)
        if wider and all(row.cell(0).isdigit() for row in rows):
            header = Row(header.line, ["", *header.cells])
        return cls(table, header, rows)

    def require_whole_names(self, columns: Sequence[int]) -> None:
        """Refuse a row in which a separator has cut a name in two, or a quote has joined lines."""
        if not (separator := self.table.separator):
            return
        following = [column + 1 for column in columns if column + 1 not in columns]
        for row in self.rows:
            for name in map(row.cell, columns):
                if separator in name and ("\n" in name or "\r" in name):
                    raise InputError(
                        f"{self.table.path}, line {row.line}: a name runs over several lines. "
                        "A quotation mark is probably left open."
                    )
            if self._is_cut(row.cells, following) and not is_comment(row):
                raise self.cut_error(row)

    def cut_error(self, row: Row) -> InputError:
        separator = str(self.table.separator)
        return InputError(
            f"{self.table.path}, line {row.line}: a name seems cut in two by an unquoted "
            f"{separator!r} ({separator.join(row.cells)[:80]!r}). "
            "Put the name in double quotes, or separate the columns with tabs."
        )

    def _is_cut(self, cells: list[str], following: Sequence[int]) -> bool:
        """`following` are the columns into which the rest of a name would spill."""
        separator = self.table.separator
        if separator not in (" ", ","):
            return False
        if self.header and len(cells) > len(self.header.cells):
            return True
        if separator == " ":
            return not self.header and bool(LETTER.search("".join(cells[2:])))
        # Prose puts a space after a comma; a file that does so everywhere is only padded.
        spilt = [c for c in following if c < len(cells) and _PROSE.fullmatch(cells[c])]
        return bool(spilt) and not all(cell.startswith(" ") for cell in cells[1:] if cell)


def is_comment(row: Row) -> bool:
    first = row.cells[0]
    return first.startswith("#") and not first[1:2].isdecimal() and not flaw(first)


def find(
    table: Table, has_header: bool | None, is_edge: Callable[[Row], bool], named: Sequence[str]
) -> Body:
    """`is_edge` tells a row that is beyond doubt one; `named` are headings that the user gave."""
    wide = [row for row in table.rows if any(map(str.strip, row.cells[:-1]))]
    if not wide:
        raise InputError(
            f"{table.path} has one column, and an edge needs two. "
            "If it has more, give their separator with --separator."
        )
    edges = [row for row in wide[:TITLE_ROWS] if not is_comment(row) and is_edge(row)]
    above = [row for row in wide[:TITLE_ROWS] if not edges or row.line < edges[0].line]
    if has_header is not False:
        given = {headings.squeezed(name) for name in named if not name.isdigit()}
        for row in above:
            if headings.count(row) > 1 or given & set(map(headings.squeezed, row.cells)):
                return Body.below(table, row)
        if has_header:
            return Body.below(table, above[-1] if above and edges else wide[0])
        # One heading is enough, unless it could be the tail of an edge, as `cancer` could.
        for row in above:
            if headings.count(row) and not any(map(headings.is_also_a_name, row.cells)):
                return Body.below(table, row)

    first = next((row for row in wide if not is_comment(row)), wide[0])
    if has_header is None and first not in edges and len(edges) * 2 >= len(wide[:TITLE_ROWS]):
        raise InputError(
            f"{table.path}, line {first.line}: cannot tell whether {', '.join(first.cells)[:80]!r} "
            "is a header or an edge. Say so with --header or --no-header."
        )
    start = next(
        row for row in table.rows if row == first or (is_edge(row) and not is_comment(row))
    )
    return Body(table, None, [row for row in table.rows if row.line >= start.line])
