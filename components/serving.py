"""Serving on this machine only, with nothing loaded from or sent to the outside."""

import errno
import logging
import sys
import threading
import webbrowser
from pathlib import Path

import plotly
import waitress
from dash import Dash
from flask import Response, redirect, request, send_file

from lagwise.workspace.saving import MAX_SAVED_BYTES

HOST = "127.0.0.1"
USUAL_PORT = 8050
PLOTLY = f"/plotly-{plotly.__version__}.js"
POLICY = (
    "default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; frame-ancestors 'none'; "
    "form-action 'none'; base-uri 'none'"
)


def guard(app: Dash) -> None:
    server = app.server
    server.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    server.config["MAX_CONTENT_LENGTH"] = 2 * MAX_SAVED_BYTES

    @server.before_request
    def lead_to_the_first_step() -> object:
        return redirect("/plot") if request.path == "/" else None

    @server.get(PLOTLY)
    def plotly_js() -> Response:
        path = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
        return send_file(path, max_age=365 * 86_400)

    @server.after_request
    def add_policy(response: Response) -> Response:
        # Dash adds an inline script on the first request, so the hashes cannot be taken earlier.
        hashes = " ".join(app.csp_hashes())
        response.headers["Content-Security-Policy"] = POLICY.format(hashes=hashes)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        return response


def serve(app: Dash, port: int | None, open_browser: bool) -> None:
    """Without a chosen port, on the first free one from the usual."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    for candidate in range(USUAL_PORT, USUAL_PORT + 20) if port is None else [port]:
        try:
            server = waitress.create_server(app.server, host=HOST, port=candidate, threads=24)
            break
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error})"
    else:
        print(f"lagwise: port {candidate} {cause}. Choose another with --port.", file=sys.stderr)
        sys.exit(2)
    address = f"http://{HOST}:{server.effective_port}"
    print(f"lagwise is running at {address} (Ctrl-C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
