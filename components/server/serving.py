"""The HTTP server, and the policy that lets a page load nothing from the outside."""

import errno
import logging
import mimetypes
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterable
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress
from dash import Dash
from flask import Response

from components.frame.steps import PATHS
from components.server.access import TOKEN_HEADER, single_use_token
from components.server.visitors import MOST_REQUESTS
from lagwise.cli.serving import Config
from lagwise.workspace.storage.saving import MAX_SAVED_BYTES

USUAL_PORTS = range(8050, 8070)
POLICY = (
    "default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; "
    "form-action 'none'; base-uri 'none'"
)
# Windows' registry may call these text/plain, which a browser then refuses under nosniff.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def add_policy(app: Dash) -> None:
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    @app.server.after_request
    def with_policy(response: Response) -> Response:
        # Dash adds an inline script on the first request, so the hashes cannot be taken earlier.
        hashes = " ".join(app.csp_hashes())
        response.headers["Content-Security-Policy"] = POLICY.format(hashes=hashes)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        return response


def serve(app: Dash, config: Config) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    listener = _listen(config)
    server = waitress.create_server(
        _under(config.base, app.server),
        sockets=[listener],
        threads=4 * MOST_REQUESTS,
        connection_limit=500,
        max_request_body_size=2 * MAX_SAVED_BYTES,
        # Larger bodies would wait in temporary files, and some data must never reach the disk.
        inbuf_overflow=sys.maxsize,
        outbuf_overflow=sys.maxsize,
        clear_untrusted_proxy_headers=False,  # X-Forwarded-Proto only marks the cookie Secure
    )
    host = socket.gethostname() if config.host in ("0.0.0.0", "::") else config.host
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    address += config.base
    print(f"lagwise is running at {address}?token={quote(config.token)} (Ctrl-C stops it)")
    if config.user_header:
        print(f"It answers only a proxy that sends that token in {TOKEN_HEADER}.")
    sys.stdout.flush()
    if not (config.no_browser or config.is_hosted):
        first = f"{address}?token={single_use_token(app.server)}"
        threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()
    server.run()


def _under(base: str, application: WSGIApplication) -> WSGIApplication:
    """Strips the base path, unless the proxy has. Under /forecast/, /forecast is the page."""

    def stripped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path.startswith(base) or (f"{path}/" == base and path not in PATHS):
            environ["PATH_INFO"] = f"/{path[len(base) :]}"
        return application(environ | {"SCRIPT_NAME": base.rstrip("/")}, start_response)

    return stripped


def _listen(config: Config) -> socket.socket:
    """waitress would bind with SO_REUSEADDR, which on Windows takes a port that is in use."""
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    for port in USUAL_PORTS if config.port is None else [config.port]:
        try:
            return socket.create_server((config.host, port), family=family)
        except OSError as error:
            cause = f"cannot listen on {config.host}:{port} ({error}). Check --host and --port."
            if error.errno == errno.EADDRINUSE:
                cause = f"port {port} is in use. Choose another with --port."
    print(f"lagwise: {cause}", file=sys.stderr)
    sys.exit(2)
