"""GEO's series matrix, whose `!Sample_` lines describe the samples."""

from dataclasses import replace

import pandas as pd

from mirlink.core.errors import InputError
from mirlink.core.names.text import listing
from mirlink.loaders.tables import body, frames
from mirlink.loaders.tables.name_lists import is_mirna
from mirlink.loaders.tables.reader import Row, Table
from mirlink.studying.io import expression_matrices
from mirlink.studying.io.expression_matrices import Matrix


def read(table: Table) -> Matrix | None:
    """Read the table if it is a series matrix, with its samples' titles and characteristics."""
    remarks = [row for row in table.rows if row.cell(0).startswith("!")]
    said = {row.cell(0): row.cells[1:] for row in remarks}
    if "!Sample_geo_accession" not in said:
        return None
    rows = [row for row in table.rows if not body.is_comment(row)]
    if len(rows) < 2:
        raise InputError(
            f"{table.path} has no values, as is usual for sequencing. "
            "Use the counts among the series' supplementary files."
        )
    if not any(is_mirna(cell) for row in rows for cell in row.cells[:2]):
        raise InputError(
            f"{table.path} has the platform's own probe ids "
            f"({listing(r.cell(0) for r in rows[1:4])}). "
            "Put the miRNA names from the platform's table in their place."
        )
    matrix = expression_matrices.down(frames.below(table, rows[0]), table.path)
    accessions = said["!Sample_geo_accession"]
    titles = zip(accessions, said.get("!Sample_title", []), strict=False)
    kind = said.get("!Series_type", [""])[0]
    return replace(
        matrix,
        notes=["The file is a GEO series matrix."],
        labels=[kind],
        samples=_characteristics(table, accessions, remarks),
        aliases=dict(titles),
    )


def _characteristics(table: Table, accessions: list[str], remarks: list[Row]) -> Table | None:
    """A column for each `name: value`, which samples need not give in the same order."""
    traits: dict[str, dict[str, str]] = {accession: {} for accession in accessions}
    for row in remarks:
        if row.cell(0) == "!Sample_characteristics_ch1":
            for accession, cell in zip(accessions, row.cells[1:], strict=False):
                name, _, value = (
                    cell.partition(":") if ":" in cell else ("characteristics", "", cell)
                )
                if value.strip():
                    traits[accession][name.strip()] = value.strip()
    frame = pd.DataFrame(traits).T.fillna("").reset_index(names="sample")
    lines = [frame.columns.tolist(), *frame.to_numpy().tolist()]
    rows = [Row(number, cells) for number, cells in enumerate(lines, start=1)]
    return Table(table.path, rows) if frame.shape[1] > 1 else None
