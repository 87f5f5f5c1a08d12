"""From a time series to a SARIMA forecast. `docs/api.md` describes these names."""

from lagwise.errors import LagwiseError
from lagwise.evaluation import auto_forecast
from lagwise.model.fitted import FittedModel, fit
from lagwise.model.search import search
from lagwise.reading import read_series
from lagwise.version import __version__

__all__ = ["FittedModel", "LagwiseError", "__version__", "auto_forecast", "fit", "read_series", "search"]
