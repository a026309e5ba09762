"""Pieces that the pages share. Names go in as text, never as markup."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

import dash_ag_grid
import dash_mantine_components as dmc
import pandas as pd
from dash import html

Content = Any
"""Whatever Dash can render."""

_PUBMED_LINKS = 3


def address(node: str, partner: str | None = None) -> str:
    return "?" + urlencode({"node": node} | ({"with": partner} if partner else {}))


def message(text: str) -> Content:
    """A message in which `commands` are set as code."""
    parts = [html.Code(part) if number % 2 else part for number, part in enumerate(text.split("`"))]
    return dmc.Alert(parts, color="blue", className="message")


def card(title: str, *children: Content) -> Content:
    return html.Section([html.H2(title), *children], className="card")


def note(text: str) -> Content:
    return html.P(text, className="note")


def table(headings: Sequence[str], rows: Sequence[Sequence[Content]]) -> Content:
    head = html.Thead(html.Tr([html.Th(heading) for heading in headings]))
    return html.Table(
        [head, html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])]
    )


def link_grid(name: str, rows: pd.DataFrame, columns: Mapping[str, Mapping[str, Any]]) -> Content:
    """A sortable table in which choosing a row opens that pair. Rows need a `reference`."""
    return dash_ag_grid.AgGrid(
        id={"links": name},
        rowData=rows[["reference", *columns]]
        .astype(object)
        .where(rows.notna(), None)
        .to_dict("records"),
        columnDefs=[{"field": field, **definition} for field, definition in columns.items()],
        defaultColDef={
            "flex": 1,
            "minWidth": 78,
            "resizable": False,
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
        },
        dashGridOptions={
            "rowSelection": {
                "mode": "singleRow",
                "checkboxes": False,
                "enableClickSelection": True,
            },
            "rowHeight": 30,
        },
        className=f"links {name}",
        style={"height": 360},
    )


def pubmed(pmids: Sequence[int]) -> list[Content]:
    links: list[Content] = [
        html.A(
            str(pmid),
            href=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
            target="_blank",
            className="pmid",
        )
        for pmid in pmids[:_PUBMED_LINKS]
    ]
    return [*links, f"+{len(pmids) - len(links)}"] if len(pmids) > len(links) else links
