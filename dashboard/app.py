"""The Dash app: its frame, its callbacks, and the one place where its errors become messages.

The address alone says what is shown, so every view can be shared and Back works.
"""

from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

import dash_cytoscape
import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from mirlink import export, naming
from mirlink.core.errors import MirlinkError
from mirlink.core.schema import spelled
from mirlink.dashboard import pages
from mirlink.dashboard.parts import Content, address, message
from mirlink.demo import EXAMPLE_NOTICE
from mirlink.workspace import Workspace

_SUGGESTIONS = 10


def create_app(workspace: Workspace) -> Dash:
    app = Dash(__name__, title="mirlink", update_title="", suppress_callback_exceptions=True)
    app.layout = _frame()

    @app.callback(
        Output("page", "children"),
        Output("banner", "children"),
        Output("shown", "data"),
        Input("url", "search"),
        State("shown", "data"),
    )
    def show_page(search: str, shown: str | None) -> tuple[Content, Content, str | None]:
        node = _view(search).get("node")
        if node and node == shown:
            raise PreventUpdate  # Only the pair has changed, and the tables keep their place.
        banner = None
        try:
            if workspace.database.read(export.is_example):
                banner = dmc.Alert(
                    EXAMPLE_NOTICE, color="yellow", variant="filled", autoContrast=True, radius=0
                )
            return pages.node(workspace, node) if node else pages.home(workspace), banner, node
        except MirlinkError as error:
            return message(str(error)), banner, None

    @app.callback(Output("pair", "children"), Input("url", "search"), Input("shown", "data"))
    def show_pair(search: str, shown: str | None) -> Content:
        view = _view(search)
        try:
            return pages.pair(workspace, shown, view.get("with")) if shown else None
        except MirlinkError as error:
            return message(str(error))

    @app.callback(Output("search", "options"), Input("search", "search_value"))
    def suggest(text: str | None) -> list[dict[str, str]]:
        if not text:
            raise PreventUpdate
        with suppress(MirlinkError):
            found = naming.search(workspace, text, pages.SEARCHED, _SUGGESTIONS)
            return [
                {
                    "label": f"{node.name} ({spelled(node.type)})",
                    "value": node.reference,
                    "search": text,
                }
                for node in found
            ]
        return []

    @app.callback(
        Output("url", "search"),
        Output("search", "value"),
        Input("search", "value"),
        Input({"links": ALL}, "selectedRows"),
        State("shown", "data"),
        prevent_initial_call=True,
    )
    def navigate(chosen: str | None, _: Any, shown: str | None) -> tuple[str, None]:
        if ctx.triggered_id == "search" and chosen:
            return address(chosen), None
        if shown and (rows := ctx.triggered[0]["value"]):
            return address(shown, rows[0]["reference"]), None
        raise PreventUpdate

    return app


def _view(search: str | None) -> dict[str, str]:
    return dict(parse_qsl((search or "").removeprefix("?")))


def _frame() -> Any:
    search = dcc.Dropdown(
        id="search", placeholder="Search a disease or a miRNA, by any of its names", options=[]
    )
    return dmc.MantineProvider(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Store(id="shown"),
            # Cytoscape's script loads only if the first layout has one.
            html.Div(dash_cytoscape.Cytoscape(id="preload", elements=[]), hidden=True),
            html.Header([dcc.Link("mirlink", href="/", className="brand"), search]),
            html.Div(id="banner"),
            html.Main([html.Div(id="page"), html.Div(id="pair")]),
        ],
        theme={"primaryColor": "blue", "fontFamily": "system-ui, sans-serif"},
    )
