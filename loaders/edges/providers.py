"""Recognising a provider's file by its columns, and reading it."""

import re
from collections import defaultdict
from collections.abc import Mapping

from mirlink.core.reports import Origin
from mirlink.loaders.edges.claims import Claims
from mirlink.loaders.edges.provider_formats import HEADED, HEADLESS, Format, HeadedFormat
from mirlink.loaders.tables.body import Body, header_with
from mirlink.loaders.tables.cells import unreadable_pmids
from mirlink.loaders.tables.reader import Row, Table

SOURCES = {provider.source for provider in (*HEADED, *HEADLESS)}

_IN_ANY_FORMAT = {"pmid": "pmid", "species": "species|organism"}


def recognise(table: Table) -> Claims | None:
    """The table's claims, if it is in a provider's format. Their release is the file's name."""
    for provider in HEADED:
        if header := header_with(table, provider.required.values()):
            body = Body.below(table, header)
            positions = _positions(provider, body)
            required = [positions[field] for field in provider.required]
            if required == sorted(required) or not provider.in_order:
                body.require_whole_names([positions["head"], positions["tail"]])
                return _claims(provider, body, positions)
    for headless in HEADLESS:
        marked = [row for row in table.rows if _has_marks(headless.marks, row)]
        if len(marked) * 2 > len(table.rows):
            rows = table.rows[table.rows.index(marked[0]) :]
            return _claims(headless, Body(table, None, rows), headless.positions)
    return None


def _positions(provider: HeadedFormat, body: Body) -> dict[str, int]:
    """The column of each field that the header has."""
    patterns = {**_IN_ANY_FORMAT, **provider.optional, **provider.required}
    return {field: found[0] for field in patterns if (found := body.headed(patterns[field]))}


def _has_marks(marks: Mapping[int, str], row: Row) -> bool:
    return all(re.fullmatch(mark, row.cell(column).lower()) for column, mark in marks.items())


def _claims(provider: Format, body: Body, positions: Mapping[str, int]) -> Claims:
    rows = [
        provider.claim(row.line, defaultdict(str, {f: row.cell(c) for f, c in positions.items()}))
        for row in body.rows
    ]
    path = body.table.path
    return Claims(
        Origin(provider.source, provider.relation, str(path), "", path.name, provider.tier),
        rows,
        mature_names=provider.mature_names,
        notices=unreadable_pmids(body, positions.get("pmid")),
    )
