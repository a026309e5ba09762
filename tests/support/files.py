"""Files as people save them, and reading them as links with no database."""

import io
from pathlib import Path

import openpyxl

from mirlink.core.graph import Identity
from mirlink.core.reports import Origin
from mirlink.core.schema import RELATIONS
from mirlink.loaders.edges import columns
from mirlink.loaders.edges.identify import identify
from mirlink.loaders.edges.name_columns import Recogniser
from mirlink.loaders.tables import reader


def workbook(*sheets, merged=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet(f"S{len(book.sheetnames)}")
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(content)
    return content.getvalue()


def table(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return reader.read(Path("file"), content=content, **options)


def parse(
    resolver,
    content,
    relation="mirna-disease",
    identity=Identity.RESOLVED,
    *,
    sheet=None,
    keep=None,
    **layout,
):
    """Read a user's own file as a workspace with an empty graph would."""
    resolver = resolver if identity is Identity.RESOLVED else None
    origin, recognise = (
        Origin("own", RELATIONS[relation], "file"),
        Recogniser(resolver, lambda kind: ()),
    )
    claims = columns.claims(
        table(content, sheet=sheet), origin, columns.Layout(**layout), keep, recognise
    )
    return identify([claims], resolver)


def reports_of(parsed):
    [reports] = parsed.contribution.reports.values()
    return reports


def edges_of(parsed):
    """The PMIDs of each pair, as text, with an empty one for a report without a paper."""
    return {
        pair: {str(r.pmid or "") for r in reports} for pair, reports in reports_of(parsed).items()
    }
