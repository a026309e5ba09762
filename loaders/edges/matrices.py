"""A matrix with names down its side and across its top, turned into a row for each link."""

from itertools import permutations

from mirlink.core.errors import InputError
from mirlink.core.messages import Parameter, counted
from mirlink.core.schema import spelled
from mirlink.loaders.edges.name_columns import Kinds, Recogniser, share
from mirlink.loaders.tables import cells, headings
from mirlink.loaders.tables.body import Body, header_above
from mirlink.loaders.tables.numbers import is_missing, is_number
from mirlink.loaders.tables.reader import Row, Table


def melted(
    table: Table, kinds: Kinds, recognise: Recogniser, any_number: bool
) -> tuple[Body, str] | None:
    """If the table is a matrix: a row for each cell that marks a link, and a note that says so.

    The rows hold the head, the tail, a direction, PMIDs, and the matrix's other columns.
    With `any_number`, every number but zero marks a link.
    """
    body = _body(table, kinds, recognise) if kinds[0] != kinds[1] else None
    if body is None or (header := body.header) is None:
        return None
    for down, across in permutations(kinds):
        side = max(
            [*range(min(body.width, 10)), body.width - 1],
            key=lambda c: _side_score(body, down, c, recognise),
        )
        if marked := _marked_columns(body, side, across, recognise):
            break
    else:
        return None

    totals = [c for c in range(body.width) if cells.is_total(body.heading(c))]
    others = [c for c in range(body.width) if c not in (side, *marked, *totals)]
    rows = []
    for row in body.filled:
        for column in () if cells.is_total(row.cell(side)) else marked:
            if _is_link(body, row, column, any_number):
                names, cell = [row.cell(side), body.heading(column)], row.cell(column)
                said = [
                    cells.direction(cell) or "",
                    cell if cells.pmids(cell) and not any_number else "",
                ]
                ends = names if down == kinds[0] else names[::-1]
                rows.append(Row(row.line, [*ends, *said, *map(row.cell, others)]))
    if not rows:
        raise InputError(f"{table.path} is a matrix in which no cell marks a link.")
    titles = [*kinds, "direction", "PMID", *map(body.heading, others)]
    note = (
        f"Reading a matrix with {spelled(down)} names in {body.label(side)} and "
        f"{counted(len(marked), f'{spelled(across)} name')} in line {header.line}. "
        "Each cell that marks a link counts as a row; any totals are left out."
    )
    return Body(Table(table.path, rows), Row(header.line, titles), rows), note


def _body(table: Table, kinds: Kinds, recognise: Recogniser) -> Body | None:
    """The rows below what could be a matrix's header: no marks, and no link of its own."""
    header = header_above(table, _has_marks, headings.none)
    if not header or header is table.rows[-1] or any(map(cells.pmids, header.cells)):
        return None
    names = [cell for cell in header.cells if not headings.is_only_heading(cell)]
    if _has_marks(header) or all(any(recognise(kind, name) for name in names) for kind in kinds):
        return None
    body, corner = Body.below(table, header), header.cell(0)
    is_short = body.width > len(header.cells) or any(recognise(kind, corner) for kind in kinds)
    if corner and corner in names and is_short and not body.mostly(0, _is_mark):
        # R writes nothing above the rows' names, so the header starts one column early.
        if any(_is_worded(body, column) for column in range(1, body.width)):
            return None
        return Body(table, Row(header.line, ["", *header.cells]), body.rows)
    return body


def _is_worded(body: Body, column: int) -> bool:
    return bool(body.values(column)) and not body.mostly(column, _is_mark, 0.5)


def _is_mark(cell: str) -> bool:
    said = cells.verdict(cell) is not None or cells.direction(cell) or cells.pmids(cell)
    return bool(said) or is_number(cell)


def _has_marks(row: Row) -> bool:
    """Whether the row has a name and a mark, and more marks than words."""
    marks = [_is_mark(cell) for cell in row.cells if not is_missing(cell)]
    return not all(marks) and sum(marks) >= min(len(marks) - sum(marks), 3)


def _side_score(body: Body, kind: str, column: int, recognise: Recogniser) -> tuple[bool, float]:
    headed = column in body.headed(headings.OF_TYPE[kind])
    return not body.mostly(column, _is_mark), share(body, kind, column, recognise) + headed


def _marked_columns(body: Body, side: int, kind: str, recognise: Recogniser) -> list[int]:
    """The columns of marks under names of this type, or none if the table is a list of pairs."""
    columns = [c for c in range(body.width) if c != side]
    worded = [c for c in columns if _is_worded(body, c)]
    headed = body.headed(headings.OF_TYPE[kind])
    if any(headings.is_only_heading(body.heading(c)) for c in headed if c != side) or any(
        c in headed or share(body, kind, c, recognise) > 0.5 for c in worded
    ):
        return []
    titles = {c: title for c in columns if c not in worded and (title := body.heading(c))}
    marked = [c for c, t in titles.items() if not headings.is_summary(t) and not cells.is_total(t)]
    if any(recognise(kind, body.heading(column)) for column in marked):
        return marked
    # Where there is no vocabulary, it is enough that the side is not of this type.
    unknowable = recognise.resolver is None or kind in ("microbe", "circrna")
    other_side = side not in headed and share(body, kind, side, recognise) < 0.5
    return marked if unknowable and other_side and len(marked) > 1 and not worded else []


def _is_link(body: Body, row: Row, column: int, any_number: bool) -> bool:
    cell = row.cell(column)
    said = cells.verdict(cell)
    if not cell or is_missing(cell) or (said is False and not cell.startswith("-")):
        return False
    if said or cells.direction(cell) or cells.pmids(cell) or (any_number and is_number(cell)):
        return True
    raise InputError(
        f"{body.table.path} is a matrix, but {cell[:40]!r} in line {row.line}, "
        f"{body.label(column)} does not say whether there is a link. "
        "Use 1 and 0, yes and no, x, or up and down. "
        "If every number but zero is a link, say so with ",
        Parameter("keep", "all"),
        ".",
    )
