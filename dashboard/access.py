"""Who may reach the dashboard.

Every user of a machine can connect to its loopback address, so every request needs a secret: the
user's password, or else a token that is made at each start. A browser gives the token once, in the
address that `serve` prints, and gets a cookie for it.
"""

import ipaddress
import os
import secrets
from urllib.parse import quote, urlencode, urlsplit

import flask
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import ImmutableMultiDict

from mirlink.core.errors import InputError
from mirlink.dashboard.routes import HEALTH

PASSWORD_VARIABLE = "MIRLINK_DASHBOARD_PASSWORD"

_TOKEN_NEEDED = (
    "This dashboard needs its secret token. Open the whole address that mirlink printed when it "
    "started, which ends in ?token=... The token is new after each start."
)


def guard(site: flask.Flask, host: str) -> str:
    """Protect all routes of a site that will listen on this host.

    Returns the path at which a person enters, with the token if there is one.
    """
    password, token = os.environ.get(PASSWORD_VARIABLE), secrets.token_hex(24)
    if not _is_loopback(host) and not password:
        raise InputError(
            f"Other machines can reach {host}, so set a password in {PASSWORD_VARIABLE}."
        )

    def refusal() -> ResponseReturnValue | None:
        request = flask.request
        # Another site can point its name at 127.0.0.1, but cannot make the browser hide that name.
        if not password and not _is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            return "Unknown host.", 400
        if _is_from_another_site(request):
            return "Requests from other sites are refused.", 403
        if request.path == HEALTH or _matches(_credential(request), password or token):
            return None
        if password:
            return "A password is needed.", 401, {"WWW-Authenticate": 'Basic realm="mirlink"'}
        return _admit_by_token(request, token)

    # It goes before Dash's own hooks, so that nothing runs for a refused request.
    site.before_request_funcs.setdefault(None, []).insert(0, refusal)
    site.after_request(_with_safe_headers)
    return "" if password else f"/?token={token}"


def _admit_by_token(request: flask.Request, token: str) -> ResponseReturnValue | None:
    # A browser sends a host's cookies to all of its ports, so each port has a cookie of its own.
    cookie = f"mirlink-{urlsplit(f'//{request.host}').port}"
    in_address = request.args.get("token")
    if not (_matches(in_address, token) or _matches(request.cookies.get(cookie), token)):
        return _TOKEN_NEEDED, 401, {"WWW-Authenticate": 'Bearer realm="mirlink"'}
    if in_address is None:
        return None

    @flask.after_this_request
    def remember(response: flask.Response) -> flask.Response:
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    others = [(name, value) for name, value in request.args.items(multi=True) if name != "token"]
    request.args = ImmutableMultiDict(others)
    if "text/html" not in request.headers.get("Accept", ""):
        return None
    # People share and bookmark what the address bar shows, so the token must not stay there.
    return flask.redirect(f"{quote(request.path)}?{urlencode(others)}".removesuffix("?"))


def _credential(request: flask.Request) -> str | None:
    """The password or the bearer token in the Authorization header."""
    given = request.authorization
    return (given.password or given.token) if given else None


def _matches(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(), secret.encode())


def _is_from_another_site(request: flask.Request) -> bool:
    """Another site may link to a view, but not fetch one, embed one or send a form."""
    embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and (
        request.headers.get("Sec-Fetch-Dest") != "document"
    )
    return embedded or bool(request.origin and urlsplit(request.origin).netloc != request.host)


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
