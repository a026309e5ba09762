"""Where a table's rows of data start, below any title and header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from mirlink.core.errors import InputError
from mirlink.core.names.resolver import flaw
from mirlink.loaders import headings
from mirlink.loaders.reader import Row, Table

TITLE_ROWS = 50
"""How far down a header is looked for."""
LETTER = re.compile(r"[^\W\d]")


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
        separator = self.table.separator or ""
        for row in self.rows if separator else ():
            if any(
                separator in name and re.search(r"[\r\n]", name) for name in map(row.cell, columns)
            ):
                raise InputError(
                    f"{self.table.path}, line {row.line}: a name runs over several lines. "
                    "A quotation mark is probably left open."
                )
            if self._is_cut(row, separator, columns) and not is_comment(row):
                raise self.cut_error(row)

    def cut_error(self, row: Row) -> InputError:
        separator = str(self.table.separator)
        return InputError(
            f"{self.table.path}, line {row.line}: a name seems cut in two by an unquoted "
            f"{separator!r} ({separator.join(row.cells)[:80]!r}). "
            "Put the name in double quotes, or separate the columns with tabs."
        )

    def _is_cut(self, row: Row, separator: str, columns: Sequence[int]) -> bool:
        if self.header and len(row.cells) > len(self.header.cells) and separator in " ,":
            return True
        if separator == " ":
            return not self.header and bool(LETTER.search("".join(row.cells[2:])))
        # Prose puts a space after a comma; a file that does so everywhere is only padded.
        if separator != "," or all(cell.startswith(" ") for cell in row.cells[1:] if cell):
            return False
        after = [cell for c in columns if c + 1 not in columns for cell in row.cells[c + 1 : c + 2]]
        return any(re.fullmatch(r" [^\W\d].*\S", cell) for cell in after)


def is_comment(row: Row) -> bool:
    return bool(re.match(r"#(?!\d)", row.cells[0])) and not flaw(row.cells[0])


def find(
    table: Table, has_header: bool | None, is_edge: Callable[[Row], bool], named: Sequence[str]
) -> Body:
    """`is_edge` tells a row that is beyond doubt one; `named` are headings that the user gave."""
    wide = [row for row in table.rows if sum(bool(cell.strip()) for cell in row.cells) > 1]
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
            if any(map(headings.is_heading, row.cells)) and not any(
                map(_is_also_a_name, row.cells)
            ):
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


def _is_also_a_name(cell: str) -> bool:
    return headings.squeezed(cell).removesuffix("s") in ("cancer", "tumor", "tumour", "neoplasm")
