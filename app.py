"""Creates the app and serves it."""

import gc
import os
import threading
from pathlib import Path

from lagwise.cli.flags import add_serving

# The matrices are small, and BLAS threads would only fight ours for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from argparse import ArgumentParser

from dash import Dash
from flask import Flask
from flask_bootstrap import Bootstrap5

from components.frame import shell
from components.server import access, callbacks, serving
from components.server.visitors import Visitors
from lagwise.cli.serving import Config
from lagwise.kernel import warm_up

ROOT = Path(__file__).resolve().parent


def create_app(config: Config) -> Dash:
    server = Flask(__name__)
    base = config.base
    access.guard(server, config)
    Bootstrap5(server)
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]  # Dash's annotation leaves Flask out
        title="lagwise",
        update_title="",
        use_pages=True,
        pages_folder=str(ROOT / "pages"),
        assets_folder=str(ROOT / "assets"),
        routes_pathname_prefix="/",
        requests_pathname_prefix=base,
        external_stylesheets=[
            f"{base}bootstrap/static/css/bootstrap.min.css",
            f"{base}bootstrap/static/css/font/bootstrap-icons.min.css",
        ],
        assets_ignore="theme.js",  # the index loads it earlier
        index_string=shell.INDEX.replace("{base}", base),
        suppress_callback_exceptions=True,
        enable_mcp=False,
    )
    app.renderer = "new DashRenderer({callback_resolved: dash_clientside.lagwise.resolved})"
    app.layout = shell.layout()
    serving.add_policy(app)
    callbacks.register(app, Visitors(config.folder))
    return app


if __name__ == "__main__":
    add_serving(flags := ArgumentParser(description=__doc__))
    settings = Config(**vars(flags.parse_args()))
    threading.Thread(target=warm_up.compile_kernel, daemon=True).start()
    app = create_app(settings)
    gc.freeze()  # otherwise each full collection searches all the modules, and holds up a click
    serving.serve(app, settings)
