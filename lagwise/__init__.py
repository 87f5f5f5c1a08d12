"""From a time series to a SARIMA forecast. `docs/api.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lagwise.errors import LagwiseError
from lagwise.version import __version__

if TYPE_CHECKING:
    from lagwise.forecasters.api import auto_forecast, cross_validate
    from lagwise.io import read_series
    from lagwise.panel.api import forecast_many
    from lagwise.sarima.fitted import fit
    from lagwise.sarima.search import search
    from lagwise.workspace.planner import open_analysis, open_planner

__all__ = [
    "LagwiseError",
    "__version__",
    "auto_forecast",
    "cross_validate",
    "fit",
    "forecast_many",
    "open_analysis",
    "open_planner",
    "read_series",
    "search",
]

_HOMES = {
    "auto_forecast": "forecasters.api",
    "cross_validate": "forecasters.api",
    "fit": "sarima.fitted",
    "forecast_many": "panel.api",
    "open_analysis": "workspace.planner",
    "open_planner": "workspace.planner",
    "read_series": "io",
    "search": "sarima.search",
}


def __getattr__(name: str) -> Any:
    """Imports on first use: numba and statsmodels take seconds, which `--help` should not."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lagwise' has no attribute {name!r}")
    return getattr(import_module(f"lagwise.{_HOMES[name]}"), name)
