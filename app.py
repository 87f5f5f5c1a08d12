"""Creates the app and serves it."""

import threading
from pathlib import Path

from dash import Dash
from flask_bootstrap import Bootstrap5

from components import dispatch, serving, shell
from lagwise.cli import parser
from lagwise.sarima import warm_up

ROOT = Path(__file__).resolve().parent

app = Dash(
    __name__,
    title="lagwise",
    update_title="",
    use_pages=True,
    pages_folder=str(ROOT / "pages"),
    assets_folder=str(ROOT / "assets"),
    external_stylesheets=[
        "/bootstrap/static/css/bootstrap.min.css",
        "/bootstrap/static/css/font/bootstrap-icons.min.css",
    ],
    assets_ignore="theme.js",  # the index loads it earlier
    external_scripts=[serving.PLOTLY],
    index_string=shell.INDEX,
    suppress_callback_exceptions=True,
    enable_mcp=False,
)
app.layout = shell.layout
Bootstrap5(app.server)
serving.guard(app)
dispatch.register()

if __name__ == "__main__":
    arguments = parser().parse_args()
    threading.Thread(target=warm_up.compile_kernel, daemon=True).start()
    serving.serve(app, arguments.port, not arguments.no_browser)
