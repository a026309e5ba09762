"""Who may reach the dashboard."""

import socket
import threading
from itertools import product
from urllib.parse import urljoin, urlsplit

import flask
import pytest
import requests
from playwright.sync_api import expect
from werkzeug.serving import make_server

from mirlink.dashboard import access

from support.browser import serving

ROUTES = [
    ("GET", "/"),
    ("GET", "/node?id=example-disease-3"),
    ("GET", "/download/schema.svg"),
    ("GET", "/assets/site.js"),
    ("GET", "/_dash-layout"),
    ("GET", "/_dash-dependencies"),
    ("GET", "/api/v1/openapi.json"),
    ("POST", "/_dash-update-component"),
    ("POST", "/upload?name=edges.csv"),
    ("POST", "/do/retrain"),
]


def test_every_route_needs_the_token(site, entrance):
    wrong = entrance.rpartition("=")[2][::-1]
    cookie = f"mirlink-{urlsplit(site).port}"
    attempts = [
        {},
        {"params": {"token": ""}},
        {"params": {"token": wrong}},
        {"params": {"token": "ß"}},
        {"cookies": {cookie: wrong}},
        {"auth": ("me", "")},
    ]
    for (method, path), given in product(ROUTES, attempts):
        assert requests.request(method, site + path, **given).status_code == 401, (path, given)
    assert requests.get(f"{site}/healthz").text == "ok"


def test_a_script_gives_the_token_in_the_address_or_in_a_header(site, entrance):
    token = entrance.rpartition("=")[2]
    for given in (
        {"params": {"token": token}},
        {"headers": {"Authorization": f"Bearer {token}"}},
        {"auth": ("anyone", token)},
    ):
        answer = requests.get(f"{site}/_dash-layout", allow_redirects=False, **given)
        assert answer.status_code == 200


@pytest.fixture
def second():
    """The entrance of another guarded site on the same host."""
    other = flask.Flask(__name__)
    other.get("/")(lambda: "Another workspace")
    path, server = access.guard(other, "127.0.0.1"), make_server("127.0.0.1", 0, other, True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}{path}"
    server.shutdown()


def test_a_browser_gives_the_token_once_for_each_of_two_dashboards(browser, site, entrance, second):
    with browser.new_page() as page:
        assert page.goto(site).status == 401
        expect(page.get_by_text("Open the whole address")).to_be_visible()
        page.goto(entrance.replace("/?", "/cypher?query=RETURN+1&"))
        assert page.url == f"{site}/cypher?query=RETURN+1"
        assert page.goto(urljoin(second, "/")).status == 401
        assert page.goto(second).status == 200
        assert "token" not in page.url
        assert page.evaluate("document.cookie") == ""
        assert [page.goto(at).status for at in (site, urljoin(second, "/"))] == [200, 200]


def test_other_hosts_and_origins_are_refused(site, client):
    assert client.get(site, headers={"Host": "rebound.example"}).status_code == 400
    for path in ("/_dash-update-component", "/do/retrain", "/upload"):
        refused = client.post(site + path, headers={"Origin": "https://other.example"})
        assert refused.status_code == 403
    embedded = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}
    assert client.get(f"{site}/download/schema.svg", headers=embedded).status_code == 403


def test_a_password_is_asked_for(cli):
    assert "MIRLINK_DASHBOARD_PASSWORD" in cli.error("serve", "--host", "0.0.0.0")
    with serving(cli, MIRLINK_DASHBOARD_PASSWORD="open sesame") as address:
        codes = [
            requests.get(address, auth=auth).status_code
            for auth in (None, ("me", "wrong"), ("me", "open sesame"))
        ]
    assert "token" not in address
    assert codes == [401, 401, 200]


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli.error("serve", "--port", taken.getsockname()[1])
