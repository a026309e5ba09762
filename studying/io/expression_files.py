"""Expression data in any form, read as a matrix or as a finished table of results."""

from dataclasses import replace
from pathlib import Path

from mirlink.core.errors import InputError
from mirlink.loaders.tables import body, frames, headings, numbers, reader
from mirlink.loaders.tables.name_lists import is_mirna
from mirlink.loaders.tables.reader import Row, Table
from mirlink.studying.io import (
    expression_matrices,
    geo_series,
    result_tables,
    sample_folders,
    tool_forms,
)
from mirlink.studying.io.expression_matrices import Matrix
from mirlink.studying.io.result_tables import Results


def read(path: Path, sheet: str | None = None, samples: Table | None = None) -> Matrix | Results:
    """Read a file, or a folder of them. `samples` may be the GDC's sample sheet for a folder."""
    if sample_folders.holds_files(path) and (path.is_dir() or not sheet):
        return sample_folders.read(path, samples, _matrix)
    table = reader.read(path, sheet)
    if results := result_tables.find(table):
        return results
    matrix = _matrix(table)
    if matrix is None:
        raise InputError(f"{path} has no row or column of miRNA names with numbers beside it.")
    if matrix.values.shape[1] < 2:
        if not any(map(_is_measured, table.rows)) or _header(table):
            raise InputError(
                f"{path} is neither a matrix of miRNAs and several samples nor a table of results "
                "with a log2 fold change and a p-value. If each sample has a file, give their "
                "folder."
            )
        raise InputError(f"{path} has no header. Put the samples' names in its first row.")
    return replace(matrix, labels=[*matrix.labels, table.sheet or ""])


def _matrix(table: Table) -> Matrix | None:
    if matrix := geo_series.read(table) or tool_forms.mirgff(table):
        return matrix
    rows = sum(map(_is_measured, table.rows))
    header = body.header_above(table, lambda row: any(map(numbers.is_number, row.cells)), is_mirna)
    if header and sum(map(is_mirna, header.cells)) > rows:
        matrix = expression_matrices.across(frames.below(table, header), table.path)
    elif rows:
        frame = frames.below(table, header := _header(table))
        read = (form(frame, table.path) for form in tool_forms.FORMS)
        matrix = next(filter(None, read), None) or expression_matrices.down(frame, table.path)
    else:
        return None
    titles = [" ".join(row.cells) for row in table.rows if header and row.line < header.line]
    return replace(matrix, labels=[*matrix.labels, *titles])


def _header(table: Table) -> Row | None:
    return body.header_above(table, _is_measured, headings.none)


def _is_measured(row: Row) -> bool:
    """Whether the row has a miRNA's name, and a number."""
    return any(map(is_mirna, row.cells[:20] + row.cells[-5:])) and any(
        map(numbers.is_number, row.cells)
    )
