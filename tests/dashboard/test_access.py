"""Who may reach the dashboard."""

import socket

import requests

from support.browser import serving


def test_other_hosts_and_origins_are_refused(site):
    assert requests.get(site, headers={"Host": "rebound.example"}).status_code == 400
    for path in ("/_dash-update-component", "/do/retrain", "/upload"):
        refused = requests.post(site + path, headers={"Origin": "https://other.example"})
        assert refused.status_code == 403
    embedded = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}
    assert requests.get(f"{site}/download/schema.svg", headers=embedded).status_code == 403


def test_a_password_is_asked_for(cli):
    assert "MIRLINK_DASHBOARD_PASSWORD" in cli.error("serve", "--host", "0.0.0.0")
    with serving(cli, MIRLINK_DASHBOARD_PASSWORD="open sesame") as address:
        codes = [
            requests.get(address, auth=auth).status_code
            for auth in (None, ("me", "wrong"), ("me", "open sesame"))
        ]
    assert codes == [401, 401, 200]


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli.error("serve", "--port", taken.getsockname()[1])
