"""From a time series to a SARIMA forecast. `docs/api.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lagwise.errors import LagwiseError
from lagwise.version import __version__

if TYPE_CHECKING:
    from lagwise.io import read_series
    from lagwise.notebook.arima import auto_arima
    from lagwise.notebook.checking import check
    from lagwise.notebook.model import auto_fit, auto_forecast
    from lagwise.notebook.scores import score
    from lagwise.notebook.validation import cross_validate
    from lagwise.panel.api import forecast_many
    from lagwise.sarima.api import fit
    from lagwise.sarima.search import search
    from lagwise.workspace.planner import open_analysis, open_planner

__all__ = [
    "LagwiseError",
    "__version__",
    "auto_arima",
    "auto_fit",
    "auto_forecast",
    "check",
    "cross_validate",
    "fit",
    "forecast_many",
    "open_analysis",
    "open_planner",
    "read_series",
    "score",
    "search",
]

_HOMES = {
    "auto_arima": "notebook.arima",
    "auto_fit": "notebook.model",
    "auto_forecast": "notebook.model",
    "check": "notebook.checking",
    "cross_validate": "notebook.validation",
    "fit": "sarima.api",
    "forecast_many": "panel.api",
    "open_analysis": "workspace.planner",
    "open_planner": "workspace.planner",
    "read_series": "io",
    "score": "notebook.scores",
    "search": "sarima.search",
}


def __getattr__(name: str) -> Any:
    """Imports on first use: numba and statsmodels take seconds, which `--help` should not."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lagwise' has no attribute {name!r}")
    return getattr(import_module(f"lagwise.{_HOMES[name]}"), name)
