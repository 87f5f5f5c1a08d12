"""The simple methods that a model has to beat. Their bands are the textbook ones."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.series import fill_gaps, future_index
from lagwise.core.transform import Transform
from lagwise.errors import FitError, TooShortError
from lagwise.evaluation.backtests import Forecaster
from lagwise.evaluation.bands import floor_of
from lagwise.evaluation.quiet import quietly

NAIVE, SEASONAL_NAIVE, DRIFT, ETS, THETA = "Naive", "Seasonal naive", "Drift", "ETS", "Theta"
RECENT = 1000  # points that the smoothing methods see, which have long forgotten older ones
LONGEST_ETS_SEASON = 24  # as in R: a longer one is taken out beforehand


class Path(NamedTuple):
    centre: np.ndarray
    errors: np.ndarray  # past ones, one step ahead
    psi: np.ndarray


def baseline_forecasters(period: int) -> dict[str, Forecaster]:
    methods: dict[str, Callable[[np.ndarray, int], Path]] = {
        NAIVE: partial(_repeat, lag=1),
        SEASONAL_NAIVE: partial(_repeat, lag=period),
        DRIFT: _drift,
        ETS: partial(_smoothed, _ets, period),
        THETA: partial(_smoothed, _theta, period),
    }
    if period == 1:
        del methods[SEASONAL_NAIVE]
    return {name: partial(_distribution, method) for name, method in methods.items()}


def _distribution(
    method: Callable[[np.ndarray, int], Path], past: pd.Series, horizon: int
) -> ForecastDistribution:
    """The method runs from the last observation, across any gap at the end."""
    values = past.to_numpy()
    seen = np.flatnonzero(~np.isnan(values))
    if len(seen) < 3:
        raise TooShortError("A baseline needs at least 3 observations. Load a longer series.")
    path = method(values[seen[0] : seen[-1] + 1], horizon + len(values) - 1 - seen[-1])
    errors = path.errors[~np.isnan(path.errors)]
    scale = np.sqrt(errors @ errors / max(len(errors), 1) * np.cumsum(path.psi**2))
    return ForecastDistribution(
        future_index(past.index, horizon),
        Transform(),
        path.centre[-horizon:],
        scale[-horizon:],
        path.psi[:horizon],
        floor=floor_of(past),
    )


def _repeat(values: np.ndarray, steps: int, lag: int) -> Path:
    """The latest observation at each position of the season."""
    if len(values) <= lag:
        raise TooShortError("There is no whole season to repeat. Load a longer series.")
    seasons = np.r_[np.full(-len(values) % lag, np.nan), values].reshape(-1, lag)
    latest = pd.DataFrame(seasons).ffill().iloc[-1].fillna(values[-1]).to_numpy()
    psi = (np.arange(steps) % lag == 0).astype(float)
    return Path(np.resize(latest, steps), values[lag:] - values[:-lag], psi)


def _drift(values: np.ndarray, steps: int) -> Path:
    slope = (values[-1] - values[0]) / (len(values) - 1)
    centre = values[-1] + slope * np.arange(1, steps + 1)
    return Path(centre, np.diff(values) - slope, np.ones(steps))


def _smoothed(
    method: Callable[[np.ndarray, int, int], Path], period: int, values: np.ndarray, steps: int
) -> Path:
    """statsmodels takes no gaps, and its optimisers want values of ordinary size."""
    values = fill_gaps(values, period)[-max(RECENT, 4 * period) :]
    if np.ptp(values) == 0:
        return _repeat(values, steps, 1)
    # Its first import turns its warnings on, which must not happen inside `quietly`.
    import statsmodels.tools.sm_exceptions  # noqa: F401

    unit = np.abs(values).mean() / 100
    with quietly():
        try:
            path = method(values / unit, steps, period if len(values) >= 2 * period + 10 else 1)
        except (ValueError, np.linalg.LinAlgError) as error:
            raise FitError(f"The baseline could not be fitted ({error}). Use another.") from None
    if not np.isfinite(path.centre).all():
        raise FitError("The baseline gave no finite forecast. Use another.")
    return Path(path.centre * unit, path.errors * unit, path.psi)


def _ets(values: np.ndarray, steps: int, period: int) -> Path:
    """A level, with or without a damped trend, or with both trend and season, by AICc."""
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel
    from statsmodels.tsa.seasonal import seasonal_decompose

    if period > LONGEST_ETS_SEASON:
        pattern = seasonal_decompose(values, period=period).seasonal
        path = _ets(values - pattern, steps, 1)
        return path._replace(centre=path.centre + np.resize(pattern[-period:], steps))
    forms: list[dict[str, Any]] = [{}, {"trend": "add", "damped_trend": True}]
    if period > 1:
        kind = "mul" if values.min() > 0 else "add"
        forms.append(forms[1] | {"seasonal": kind, "error": kind, "seasonal_periods": period})
    start = "heuristic" if len(values) >= 10 else "estimated"
    fits = [ETSModel(values, initialization_method=start, **form).fit(disp=False) for form in forms]
    best = min(fits, key=lambda fit: np.nan_to_num(fit.aicc, nan=np.inf))
    lags = np.arange(1, steps)
    carried = np.full(steps - 1, best.alpha)
    if best.has_trend:
        carried += best.beta * np.cumsum(best.phi**lags)
    if best.has_seasonal:
        carried += best.gamma * (lags % period == 0)
    return Path(best.forecast(steps), values - best.fittedvalues, np.r_[1.0, carried])


def _theta(values: np.ndarray, steps: int, period: int) -> Path:
    from statsmodels.tsa.forecasting.theta import ThetaModel

    fit = ThetaModel(values, period=period, deseasonalize=period > 1).fit()
    alpha = fit.params["alpha"]
    # statsmodels' own bands cost a second fit; these are its smoothing's errors, less the season.
    changes = np.diff(values)
    if period > 1:
        changes = min(changes, (changes[period:] - changes[:-period]) / np.sqrt(2), key=np.std)
    errors = lfilter([1.0], [1.0, alpha - 1], changes)
    return Path(fit.forecast(steps).to_numpy(), errors, np.r_[1.0, np.full(steps - 1, alpha)])
