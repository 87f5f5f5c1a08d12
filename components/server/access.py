"""Who may use the app, and whose analyses a request is about. See docs/hosting.md.

Browsers send a host's cookies to all its ports, so the cookie opens only the empty pages. Data
need a key as well, which the first page after the token leaves in the origin's local storage.
"""

import hashlib
import hmac
import re
import secrets
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

from flask import Flask, Request, g, redirect, request, session
from flask.sessions import SecureCookieSessionInterface
from werkzeug import Response

from components.frame.steps import PLOT
from lagwise.cli.serving import LOOPBACK, Config
from lagwise.errors import SavedFileError
from lagwise.workspace.storage.store import write_privately

TOKEN_HEADER = "X-Lagwise-Token"
NO_TOKEN = "Open the address that lagwise printed when it started, with its ?token=... at the end."
NO_PROXY = (
    "Open lagwise through your sign-in proxy. The proxy must send the token in {token} and your "
    "name in {user}."
)


class NoKeyError(Exception):
    """A browser has the cookie, but not the key."""


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.headers.get("X-Forwarded-Proto") == "https"


def guard(server: Flask, config: Config) -> None:
    """Refuses every request without the token, or a cookie that it has earned."""
    secret = _cookie_secret(config.folder / "cookie-secret")
    # Cookies outlive a restart, but not a change of the fixed token or from hosted to local.
    grant = hmac.new(secret, f"{config.is_hosted}{config.fixed_token}".encode(), "sha256")
    key = hmac.new(secret, b"key" + grant.digest(), "sha256").hexdigest()
    unclaimed: set[str] = set()  # marks the cookies whose browsers have yet to take the key
    server.session_interface = _Sessions()
    server.config.update(
        SECRET_KEY=secret,
        # All ports of a host share its cookies, so each data folder needs a name of its own.
        SESSION_COOKIE_NAME=f"lagwise-{hashlib.sha256(secret).hexdigest()[:8]}",
        SESSION_COOKIE_PATH=config.base,
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        SESSION_REFRESH_EACH_REQUEST=False,  # a changing cookie would defeat the browser's cache
        TRUSTED_HOSTS=None if config.is_hosted else [*LOOPBACK[:2], "[::1]"],
    )

    def by_proxy(header: str) -> Response | None:
        name = request.headers.get(header, "").strip()
        if not (name and _matches(request.headers.get(TOKEN_HEADER), config.token)):
            return _refusal(NO_PROXY.format(token=TOKEN_HEADER, user=header))
        g.visitor = lambda *_: f"user {name}"
        return None

    def by_cookie() -> Response | None:
        if _has_token(request, config.token, server):
            session.permanent = True
            session["grant"] = grant.hexdigest()
            session["claim"] = secrets.token_hex(16)
            unclaimed.add(session["claim"])
        if not _matches(session.get("grant"), grant.hexdigest()):
            return _refusal(NO_TOKEN)
        if session.get("renewed") != (today := date.today().isoformat()):
            session["renewed"] = today
        g.visitor = by_key
        return None

    def by_key(given: str | None, browser: str | None) -> str | None:
        if not (_matches(given, key) and re.fullmatch("[0-9a-f]{32}", str(browser))):
            raise NoKeyError(NO_TOKEN)
        unclaimed.discard(session.get("claim", ""))
        session.pop("browser", None)
        return f"browser {browser}" if config.is_hosted else None

    @server.after_request
    def hand_over_key(response: Response) -> Response:
        if response.mimetype == "text/html" and session.get("claim") in unclaimed:
            # Cookies of release 2 named the browser, whose analyses are filed under that name.
            marks = f'data-key="{key}" data-browser="{session.get("browser", "")}"'
            response.set_data(response.get_data(as_text=True).replace('data-key=""', marks))
            response.cache_control.no_store = True
        return response

    @server.before_request
    def admit() -> Response | None:
        if refusal := by_proxy(config.user_header) if config.user_header else by_cookie():
            return refusal
        if request.path == "/" or "token" in request.args:  # the token leaves the address bar
            return redirect(config.base + quote(request.path.strip("/") or PLOT.path[1:]))
        return None


def visitor_name(key: str | None, browser: str | None) -> str | None:
    """Whose analyses the present request is about: None for the local owner."""
    return g.visitor(key, browser)


def single_use_token(server: Flask) -> str:
    """For the browser's command line, which other accounts on the machine can read."""
    return server.config.setdefault("SINGLE_USE_TOKEN", secrets.token_hex(24))


def _has_token(request: Request, token: str, server: Flask) -> bool:
    given = request.args.get("token")
    if _matches(given, server.config.get("SINGLE_USE_TOKEN", "")):
        return bool(server.config.pop("SINGLE_USE_TOKEN", None))
    return _matches(given, token)


def _matches(given: str | None, wanted: str) -> bool:
    return bool(given) and hmac.compare_digest(str(given).encode(), wanted.encode())


def _refusal(remedy: str) -> Response:
    return Response(f"{remedy}\n", 403, mimetype="text/plain")


def _cookie_secret(path: Path) -> bytes:
    with suppress(OSError):
        if len(secret := path.read_bytes()) == 32:
            return secret
    secret = secrets.token_bytes(32)
    with suppress(SavedFileError):  # then cookies last until the server stops
        write_privately(path, secret)
    return secret
