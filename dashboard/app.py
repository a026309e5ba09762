"""The Dash app: its frame, its callbacks, and the one place where its errors become messages."""

import secrets
from contextlib import suppress
from typing import Any

import dash_cytoscape
from dash import ALL, MATCH, ClientsideFunction, Dash, Input, Output, dcc, html, set_props
from dash.exceptions import PreventUpdate

from mirlink import export, naming
from mirlink.core.errors import (
    DatabaseError,
    InputError,
    MirlinkError,
    NotReadyError,
    UnknownNameError,
)
from mirlink.core.schema import LABELS, spelled
from mirlink.dashboard import pages
from mirlink.dashboard.page import Page
from mirlink.dashboard.pages import data
from mirlink.dashboard.parts import Content, chips, flat, link, message
from mirlink.dashboard.view import View, node_address
from mirlink.demo import EXAMPLE_NOTICE
from mirlink.workspace import Workspace

_SUGGESTIONS = 10


def create_app(workspace: Workspace) -> Dash:
    app = Dash(__name__, title="mirlink", update_title="", suppress_callback_exceptions=True)
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = _frame()

    @app.callback(
        Output("page", "children"),
        Output("menu", "children"),
        Output("title", "data"),
        Input("url", "href"),
        Input("again", "data"),
    )
    def show(href: str, _: Any) -> tuple[Content, Content, str]:
        page = Page(workspace, View.at(href))
        # A new key makes React start afresh, so no control keeps a value from the last view.
        content = html.Div(flat(_content(page)), key=secrets.token_hex(4))
        here = "/" + page.view.path.split("/")[1]
        menu = [link(text, path, "current" * (path == here)) for path, text in pages.MENU.items()]
        return content, menu, page.title

    @app.callback(Output("search", "options"), Input("search", "search_value"))
    def suggest(text: str | None) -> list[dict[str, str]]:
        if not text:
            raise PreventUpdate
        with suppress(MirlinkError):
            return [
                {
                    "label": f"{node.name} ({spelled(node.type)})",
                    "value": node_address(node.type, node.id),
                    "search": text,
                }
                for node in naming.search(workspace, text, tuple(LABELS), _SUGGESTIONS)
            ]
        return []

    @app.callback(Output({"progress": MATCH}, "children"), Input({"poll": MATCH}, "n_intervals"))
    def follow_job(_: int) -> Content:
        running = data.progress(workspace)
        if not running:
            set_props("again", {"data": secrets.token_hex(4)})
        return running

    for function, *dependencies in (
        ("found", Output("search", "value"), Input("search", "value")),
        ("tapped", Input({"network": ALL}, "tapNodeData")),
        ("picked", Input({"picks": ALL}, "selectedRows")),
        ("shown", Input("title", "data")),
    ):
        app.clientside_callback(
            ClientsideFunction("site", function), *dependencies, prevent_initial_call=True
        )
    return app


def build(page: Page) -> Content:
    if page.view.path not in pages.PAGES:
        raise InputError("There is no such page. Search above, or use the menu.")
    try:
        return pages.PAGES[page.view.path](page)
    except DatabaseError:
        page.workspace.close()  # The next request connects afresh.
        raise


def _content(page: Page) -> Content:
    try:
        content = build(page)
        is_example = page.workspace.database.read(export.is_example, empty_ok=True)
        return [message(EXAMPLE_NOTICE, "warning") if is_example else None, *content]
    except DatabaseError as error:
        return _fault(
            page, "The database is not available", error, html.Button("Try again", id="retry")
        )
    except NotReadyError as error:
        return _fault(page, "Not ready yet", error, link("Go to the Data page", "/data", "button"))
    except (MirlinkError, OSError) as error:
        suggested = chips(error.suggestions) if isinstance(error, UnknownNameError) else []
        return _fault(page, "That cannot be shown", error, *suggested)


def _fault(page: Page, title: str, error: Exception, *ways_out: Content) -> Content:
    page.title = title
    return [html.H1(title), message(str(error), "bad"), html.P(list(ways_out))]


def _frame() -> Content:
    search = dcc.Dropdown(
        id="search",
        placeholder="Search a disease, miRNA, gene or drug, by any name or id",
        options=[],
        maxHeight=420,
    )
    return html.Div(
        [
            dcc.Location(id="url", refresh=False),
            dcc.Store(id="again"),
            dcc.Store(id="title"),
            # Cytoscape's script loads only if the first layout has one.
            html.Div(dash_cytoscape.Cytoscape(id="preload", elements=[]), hidden=True),
            html.Header([link("mirlink", "/", "brand"), search, html.Nav(id="menu")]),
            html.Main(id="page", tabIndex=-1),
        ]
    )
