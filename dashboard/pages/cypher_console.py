"""The read-only Cypher console."""

import json
from typing import Any

from dash import html

from mirlink.core.errors import InputError
from mirlink.cypher import console, cookbook
from mirlink.dashboard import forms
from mirlink.dashboard.page import Page
from mirlink.dashboard.parts import Content, card, columns, link, note
from mirlink.dashboard.view import address
from mirlink.graph import browsing


def show(page: Page) -> Content:
    page.title, view = "Cypher", page.view
    result = None
    with page.faults() as faults:
        if view["query"].strip():
            rows = browsing.query(page.workspace, view["query"], _parameters(view["parameters"]))
            headings = {name: name for name in rows.columns}
            result = card("Result", page.table("result", rows, headings, lines=14))
    form = forms.form(
        forms.lines("query", "Query", view["query"], "MATCH (m:MiRNA) RETURN m.name LIMIT 10", 9),
        forms.text(view, "parameters", "Parameters, as JSON", '{"disease": "D001943"}', "long"),
        button="Run (Ctrl+Enter)",
    )
    examples = [
        html.Li(link(title, address("/cypher", query=query, parameters=json.dumps(values))))
        for title, query, values in cookbook.recipes()
    ]
    return [
        html.H1("Cypher"),
        note(
            f"Queries only read, for up to {console.MAX_SECONDS} s and {console.MAX_ROWS:,} rows."
        ),
        columns(
            html.Section(form, className="card"),
            card("Worked examples", html.Ul(examples, className="examples")),
            shares="wide-left",
        ),
        *faults,
        result,
    ]


def _parameters(text: str) -> dict[str, Any]:
    try:
        values = json.loads(text.strip() or "{}")
    except ValueError:
        values = None
    if not isinstance(values, dict):
        raise InputError('Parameters are a JSON object, such as {"disease": "D001943"}.')
    return values
