"""Who may use the app, and whose analyses a request is about. See docs/hosting.md."""

import hashlib
import hmac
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


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.headers.get("X-Forwarded-Proto") == "https"


def guard(server: Flask, config: Config) -> None:
    """Refuses every request without the token, and sets `g.visitor`: None for the local owner."""
    secret = _cookie_secret(config.folder / "cookie-secret")
    # Cookies outlive a restart, but not a change of the fixed token or from hosted to local.
    grant = hmac.new(secret, f"{config.is_hosted}{config.fixed_token}".encode(), "sha256")
    server.session_interface = _Sessions()
    server.config.update(
        SECRET_KEY=secret,
        # All ports of a host share its cookies, so each data folder needs a name of its own.
        SESSION_COOKIE_NAME=f"lagwise-{hashlib.sha256(secret).hexdigest()[:8]}",
        SESSION_COOKIE_PATH=config.base,
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # the longest that browsers allow
        SESSION_REFRESH_EACH_REQUEST=False,  # a changing cookie would defeat the browser's cache
        TRUSTED_HOSTS=None if config.is_hosted else [*LOOPBACK[:2], "[::1]"],
    )

    def by_proxy(header: str) -> Response | None:
        name = request.headers.get(header, "").strip()
        if not (name and _matches(request.headers.get(TOKEN_HEADER), config.token)):
            return _refusal(NO_PROXY.format(token=TOKEN_HEADER, user=header))
        g.visitor = f"user {name}"
        return None

    def by_cookie() -> Response | None:
        if _has_token(request, config.token, server):
            session.permanent, session["grant"] = True, grant.hexdigest()
            session.setdefault("browser", secrets.token_hex(16))
        if not _matches(session.get("grant"), grant.hexdigest()):
            return _refusal(NO_TOKEN)
        if session.get("renewed") != (month := f"{date.today():%Y-%m}"):
            session["renewed"] = month
        g.visitor = f"browser {session['browser']}" if config.is_hosted else None
        return None

    @server.before_request
    def admit() -> Response | None:
        if refusal := by_proxy(config.user_header) if config.user_header else by_cookie():
            return refusal
        if request.path == "/" or "token" in request.args:  # the token leaves the address bar
            return redirect(config.base + quote(request.path.strip("/") or PLOT.path[1:]))
        return None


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
