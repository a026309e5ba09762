"""Expression data: a matrix of miRNAs and samples, or a finished table of results."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import listing
from mirlink.loaders.tables import frames, headings, numbers, reader
from mirlink.loaders.tables.body import TITLE_ROWS, is_comment
from mirlink.loaders.tables.name_lists import is_mirna, mirna_column
from mirlink.loaders.tables.reader import Row, Table

_RESULTS = {
    "log2fc": ["log2?(fc|foldchange|ratio)|l2?fc"],
    "p": ["p|pval(ue)?"],
    "padj": ["padj(ust(ed)?)?|adj(usted)?p(val(ue)?)?|pval(ue)?adj|fdr|q(val(ue)?)?"],
}
"""As limma, DESeq2 and edgeR head them."""
_NO_SAMPLE = re.compile(r"chr|start|end|length|total|sum|mean|average|readcount|index|unnamed0")


@dataclass(frozen=True)
class Matrix:
    values: pd.DataFrame
    """A row for each name, as written and with any repeats; a column for each sample."""
    annotations: list[str]
    """The headings of what stood beside the samples."""


@dataclass(frozen=True)
class Results:
    values: pd.DataFrame
    """By name as written: `log2fc`, and one or both of `p` and `padj`."""
    columns: list[str]
    """Their headings in the file."""


def read(path: Path, sheet: str | None = None) -> Matrix | Results:
    table = reader.read(path, sheet)
    return _results(table) or _matrix(table)


def _results(table: Table) -> Results | None:
    for header in table.rows[:TITLE_ROWS]:
        titles = [cell.strip() for cell in header.cells]
        found = {field: frames.headed(titles, patterns) for field, patterns in _RESULTS.items()}
        if not (found["log2fc"] and (found["p"] or found["padj"])):
            continue
        if several := next((fitting for fitting in found.values() if len(fitting) > 1), None):
            raise InputError(f"{table.path} has both {listing(several)}. Keep one of them.")
        frame = frames.below(table, header)
        columns = {field: frames.named(frame, t[0], table.path) for field, t in found.items() if t}
        values = numbers.parse(frame[list(columns.values())], table.path)
        values = values.set_axis(list(columns), axis="columns")
        chances = values.drop(columns="log2fc")
        if (wrong := ((chances < 0) | (chances > 1)).any(axis="columns")).any():
            raise InputError(f"{table.path}, line {wrong.idxmax()}: a p-value is not from 0 to 1.")
        names = frame.iloc[:, mirna_column(frame, table.path)]
        return Results(values.set_axis(pd.Index(names, dtype="str")), list(columns.values()))
    return None


def _matrix(table: Table) -> Matrix:
    cells = _by_mirna(table)
    # What describes the samples is text, and would be a row of no numbers here.
    cells = cells[cells.index.map(is_mirna).to_numpy(bool) | _numeric(cells.T)]
    unnamed = cells.columns.str.fullmatch(r"column \d+")
    summary = cells.columns.map(lambda title: headings.fits(_NO_SAMPLE, title)).to_numpy(bool)
    is_sample = _numeric(cells) & ~unnamed & ~summary
    if is_sample.sum() < 2:
        raise InputError(
            f"{table.path} is neither a matrix of miRNAs and samples nor a table of results "
            "with a log2 fold change and a p-value, as limma, DESeq2 and edgeR write."
        )
    frames.require_distinct(cells.columns[is_sample], table.path)
    values = numbers.parse(cells.loc[:, is_sample].rename_axis("row"), table.path)
    return Matrix(values.mask(np.isinf(values)), cells.columns[~is_sample].tolist())


def _by_mirna(table: Table) -> pd.DataFrame:
    """The cells with a row for each miRNA, whichever way round the file has them."""
    wide = max(table.rows[:TITLE_ROWS], key=lambda row: sum(map(is_mirna, row.cells)))
    across = sum(map(is_mirna, wide.cells))
    down = sum(any(map(is_mirna, row.cells[:10])) for row in table.rows if row.line > wide.line)
    if across > down and not any(map(numbers.is_number, wide.cells)):
        frame = frames.below(table, wide)
        position = _sample_column(frame, table.path)
        return _indexed(frame[frame.iloc[:, position] != ""], position).T
    frame = frames.below(table, _header(table))
    position = mirna_column(frame, table.path)
    filled = (frame != "").sum(axis="columns").gt(1) | frame.iloc[:, position].map(is_mirna)
    return _indexed(frame[filled], position)


def _indexed(frame: pd.DataFrame, position: int) -> pd.DataFrame:
    """As `set_index`, where headings may repeat."""
    others = [place for place in range(frame.shape[1]) if place != position]
    return frame.iloc[:, others].set_axis(frame.iloc[:, position].tolist())


def _header(table: Table) -> Row:
    """The last row above the miRNAs that names each column differently."""
    rows = [row for row in table.rows if not is_comment(row) or len(row.cells) > 2]
    first = next(
        (r for r in rows if any(map(is_mirna, r.cells)) and any(map(numbers.is_number, r.cells))),
        None,
    )
    if first is None:
        raise InputError(
            f"{table.path} has no row or column of miRNA names with numbers beside it."
        )
    above = [
        r for r in rows if r.line < first.line and len(r.cells) >= max(len(first.cells) - 1, 2)
    ]
    if not above:
        raise InputError(
            f"{table.path} has no header. Put the samples' names above line {first.line}."
        )
    in_words = [
        row
        for row in above
        if not any(map(is_mirna, row.cells))
        and len({*row.cells[1:]}) == len(row.cells[1:])
        and not any(map(numbers.is_number, row.cells))
    ]
    return in_words[-1] if in_words else max(above, key=lambda row: len({*row.cells}) > 2)


def _sample_column(frame: pd.DataFrame, path: Path) -> int:
    """Of a matrix with a row for each sample: names that all differ, words before numbers."""
    others = [place for place, title in enumerate(frame.columns) if not is_mirna(title)]
    if not others:
        raise InputError(f"{path} has a column for each miRNA, but none with the samples' names.")
    numeric = _numeric(frame)
    return max(others, key=lambda place: (frame.iloc[:, place].nunique(), not numeric[place]))


def _numeric(cells: pd.DataFrame) -> np.typing.NDArray[np.bool_]:
    """Which columns hold more numbers than words, by their first rows."""

    def holds_numbers(column: list[str]) -> bool:
        others = [cell for cell in column if not numbers.is_number(cell)]
        return 2 * sum(not numbers.is_missing(cell) for cell in others) <= len(column) - len(others)

    return np.array(
        [holds_numbers(column) for column in cells.head(30).T.to_numpy().tolist()], bool
    )
