"""Serving the dashboard: who may reach it, and the production server."""

import ipaddress
import logging
import os
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

import flask
from waitress.server import create_server

from mirlink import browsing, naming, uploads, worker
from mirlink.core.errors import InputError, MirlinkError
from mirlink.core.schema import LABELS, task_of
from mirlink.dashboard.app import build, create_app
from mirlink.dashboard.page import Page
from mirlink.dashboard.routes import HEALTH, add_routes
from mirlink.dashboard.view import View, node_address, pair_address
from mirlink.workspace import Workspace

log = logging.getLogger(__name__)

PASSWORD_VARIABLE = "MIRLINK_DASHBOARD_PASSWORD"


def serve(workspace: Workspace, host: str, port: int, with_worker: bool = False) -> None:
    password = os.environ.get(PASSWORD_VARIABLE)
    if not _is_loopback(host) and not password:
        raise InputError(
            f"Other machines can reach {host}, so set a password in {PASSWORD_VARIABLE}."
        )
    site = create_app(workspace).server
    add_routes(site, workspace)
    site.before_request(lambda: _refusal(flask.request, _is_loopback(host), password))
    site.after_request(_with_safe_headers)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = create_server(
            site, host=host, port=port, threads=8, max_request_body_size=uploads.MAX_BYTES + 1
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error}). If the port is in use, choose "
            "another: `mirlink serve --port 8051`."
        ) from error
    with suppress(MirlinkError):  # The pages say what is wrong, and recover when it is mended.
        _warm_up(workspace)
    if with_worker:
        worker.start(workspace)
    port = getattr(server, "effective_port", port)
    log.info(
        "The dashboard is at http://%s:%s (Ctrl-C stops it)",
        f"[{host}]" if ":" in host else host,
        port,
    )
    server.run()


def _warm_up(workspace: Workspace) -> None:
    """Index the names and have Neo4j plan the queries, which takes seconds the first time."""
    naming.search(workspace, "warm the indexes", tuple(LABELS), 1)
    for node in browsing.overview(workspace).examples[:1]:
        task = task_of(node.type)
        partner = browsing.known_links(workspace, node.type, [node.id], [task])["id"].iloc[-1]
        for address in (
            node_address(node.type, node.id),
            node_address(task.head, partner),
            pair_address(task.head, partner, node.type, node.id),
        ):
            build(Page(workspace, View.at(address)))


def _refusal(request: flask.Request, loopback: bool, password: str | None) -> flask.Response | None:
    # Another site can point its own name at 127.0.0.1, but cannot make the browser hide that name.
    if loopback and not password and not _is_loopback(urlsplit(f"//{request.host}").hostname or ""):
        return flask.Response("Unknown host.", 400)
    # Another site may link to a view, but not fetch or embed one.
    embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and (
        request.headers.get("Sec-Fetch-Dest") != "document"
    )
    if embedded or (request.origin and urlsplit(request.origin).netloc != request.host):
        return flask.Response("Requests from other sites are refused.", 403)
    given = (request.authorization and request.authorization.password) or ""
    wrong = password and not secrets.compare_digest(given.encode(), password.encode())
    if wrong and request.path != HEALTH:
        return flask.Response(
            "A password is needed.", 401, {"WWW-Authenticate": 'Basic realm="mirlink"'}
        )
    return None


def _with_safe_headers(response: flask.Response) -> flask.Response:
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
