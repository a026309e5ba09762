"""A table with a header as a frame of text, and its columns by their headings."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import listing, one_line
from mirlink.loaders.tables import headings, reader
from mirlink.loaders.tables.body import Body, is_comment
from mirlink.loaders.tables.numbers import is_number
from mirlink.loaders.tables.reader import Row, Table

SAMPLE = re.compile("(sample|barcode|run|library|specimen)?(id|name|barcode)?")


def below(table: Table, header: Row | None) -> pd.DataFrame:
    """The rows below the header, by line. A column without a heading is called by its number."""
    body = Body.below(table, header)
    rows = [row for row in body.rows if not is_comment(row)]
    titles = [one_line(cell) for cell in header.cells] if header else []
    wider = [row for row in rows if len(row.cells) == len(titles) + 1]
    if header and 2 * len(wider) > len(rows):
        if _starts_with_row_name(wider[0], titles[0]):
            titles.insert(0, "")
        elif not any(is_number(row.cells[-1]) for row in wider):
            titles.append("")
    for row in rows if header and table.separator else ():
        if len(row.cells) > len(titles):
            raise InputError(
                f"{table.path}, line {row.line} has {len(row.cells)} cells, and the header "
                f"{len(titles)}. Give each column a heading, and put any cell that holds "
                f"{table.separator!r} in double quotes."
            )
    width = max([len(titles), *(len(row.cells) for row in rows)])
    if width * len(rows) > reader.MAX_CELLS:
        raise InputError(f"{table.path} spans more than the limit of {reader.MAX_CELLS:,} cells.")
    titles += [""] * (width - len(titles))
    return pd.DataFrame(
        [[*map(str.strip, row.cells), *[""] * (width - len(row.cells))] for row in rows],
        pd.Index([row.line for row in rows], name="line"),
        [title or f"column {number}" for number, title in enumerate(titles, start=1)],
        dtype=object,
    )


def _starts_with_row_name(row: Row, first_title: str) -> bool:
    """R writes no heading above the names or numbers of its rows."""
    name = row.cell(0)
    if name.isdigit() or name == row.cell(1):
        return True
    heads_names = headings.is_heading(first_title) or headings.fits(SAMPLE, first_title)
    return not (heads_names or is_number(name))


def headed(titles: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """The headings that fit the first of these patterns that any fits."""
    titles = list(titles)
    fitting = ([t for t in titles if headings.fits(p, t)] for p in patterns)
    return next(filter(None, fitting), [])


def named(frame: pd.DataFrame, title: str, path: Path) -> str:
    """The column that a user means, by its heading or by its number from 1."""
    titles = list(frame.columns)
    found = (
        [t for t in titles if t == title]
        or [t for t in titles if headings.squeezed(t) == headings.squeezed(title)]
        or [t for number, t in enumerate(titles, start=1) if str(number) == title]
    )
    if len(found) != 1:
        raise InputError(f"{path} has no one column {title!r}. It has {listing(titles, 20)}.")
    return found[0]


def require_distinct(titles: Iterable[str], path: Path) -> None:
    index = pd.Index(titles)
    if index.has_duplicates:
        repeated = index[index.duplicated()].unique()
        raise InputError(f"{path} names {listing(repeated)} more than once. Rename or drop one.")
