"""A forecast, or the past, split into level, seasons, holidays, events and drivers that add up."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.series import fill_gaps
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.forecasters.recommended import RecommendedFit, future_drivers
from lagwise.forecasters.sarima import SarimaFit
from lagwise.forecasters.with_effects import WithEffectsFit
from lagwise.regressors import blocks
from lagwise.regressors.fourier import season_name
from lagwise.regressors.holiday_dates import FEASTS
from lagwise.regressors.structure import SEASONS
from lagwise.regressors.structure_terms import DRIVER, TRADING_DAYS
from lagwise.stats.seasonal_pattern import moving_average, seasonal_pattern

LEVEL, EVENTS, LIMITS, OUTLIERS, REMAINDER = (
    "Level",
    "Events",
    "Closures and limits",
    "Outliers",
    "Remainder",
)
ADJUSTED = "Seasonally adjusted"
_GROUPS = {
    "holiday": blocks.HOLIDAYS,
    "calendar": blocks.CALENDAR,
    "one-off": EVENTS,
    "shift": EVENTS,
}


def forecast_components(
    fitted: object, series: TimeSeries, horizon: int, future: pd.DataFrame | None = None
) -> pd.DataFrame:
    """For any fitted forecaster of `series`. The columns add up to its median forecast."""
    median = fitted.forecast(horizon, future).median  # type: ignore[attr-defined]
    transform, effects, history = Transform(), {}, series
    if isinstance(fitted, RecommendedFit) and isinstance(fitted.fit, WithEffectsFit):
        known, adjustment = future_drivers(series, horizon, future)[0], fitted.fit.adjustment
        transform, effects = adjustment.model.transform, adjustment.effect(known).parts
        line = fitted.fit.unbounded(fitted.fit.rest.forecast(horizon), known).median
        history = fitted.fit.rest_series.with_values(adjustment.adjusted)
        past = history.filled
    elif isinstance(fitted, SarimaFit):
        known = future_drivers(series, horizon, future)[0]
        transform = fitted.estimate.model.preprocessing.transform
        line = replace(fitted.forecast(horizon, known), floor=-np.inf).median
        effects = _regression_effects(fitted, known)
        past = transform.apply(fitted.series.filled)
        past = past - sum(part[:-horizon] for part in effects.values())
    else:
        line, past = median, series.filled
    ahead: dict[str, np.ndarray] = {}
    for name, part in effects.items():
        ahead[_group(name, series)] = ahead.get(_group(name, series), 0) + part[-horizon:]
    with np.errstate(all="ignore"):
        rest = np.nan_to_num(transform.apply(line), neginf=np.nanmin(past)) - sum(ahead.values())
    level = _level(past, rest, history.period)
    if history.period > 1:
        own = _season_name(history.period, series)
        ahead = {own: rest - level + ahead.pop(own, 0), **ahead}
    table = pd.DataFrame(_in_units(level, ahead, transform), series.future_index(horizon))
    table[LIMITS] = median - table.sum(axis=1)
    is_felt = table.abs().max() > 1e-9 * np.abs(median).max()
    return table.loc[:, is_felt | (table.columns == LEVEL)]


def seasonal_adjustment(fitted: RecommendedFit) -> pd.DataFrame | None:
    """The values, the same net of seasons and calendar effects, and components that add up to them.

    Outliers stay in the adjusted series, but do not bend the seasons. None without a model.
    """
    if not isinstance(fitted.fit, WithEffectsFit):
        return None
    adjustment, rest = fitted.fit.adjustment, fitted.fit.rest_series
    series, transform = adjustment.series, adjustment.model.transform
    parts: dict[str, np.ndarray] = {}
    if rest.period > 1:
        # At or below zero, so that the season adds on the transform's scale.
        cleaned = adjustment.adjusted - np.nanmax(adjustment.adjusted)
        parts[_season_name(rest.period, series)] = seasonal_pattern(cleaned, rest.period).offsets
    for name, part in adjustment.model.effect(pd.DataFrame()).parts.items():
        if not name.startswith(DRIVER):
            parts[_group(name, series)] = parts.get(_group(name, series), 0) + part
    adjusted = adjustment.model.transformed - sum(parts.values())
    steady = adjusted.copy()
    for outlier in adjustment.set_aside:
        if outlier.kind != "shift":
            steady[outlier.start : outlier.stop] = np.nan
    bridged = pd.Series(fill_gaps(steady))
    width = max(series.period if series.period <= 24 else round(series.period / 4), 3) | 1
    width *= 7 if adjustment.model.grid.slots > 1 else 1
    level = bridged.rolling(width, center=True, min_periods=1, win_type="triang").mean().to_numpy()
    noise = {REMAINDER: bridged.to_numpy() - level, OUTLIERS: adjusted - bridged.to_numpy()}
    table = pd.DataFrame(_in_units(level, noise | parts, transform), series.index)
    table = table.loc[:, (table.abs().max() > 0) | (table.columns == LEVEL)]
    return pd.concat(
        [
            series.values.rename("Value"),
            pd.Series(transform.invert(adjusted), series.index, name=ADJUSTED),
            table,
        ],
        axis=1,
    )


def _level(past: np.ndarray, ahead: np.ndarray, period: int) -> np.ndarray:
    """The forecast's moving average over a season; past its end, the last season goes on."""
    if period == 1 or len(past) < 2 * period:
        return ahead
    whole = np.r_[past[-2 * period :], ahead]
    growth = np.mean(whole[-period:] - whole[-2 * period : -period])
    return moving_average(np.r_[whole, whole[-period:] + growth], period)[2 * period : -period]


def _in_units(
    level: np.ndarray, parts: Mapping[str, np.ndarray], transform: Transform
) -> dict[str, np.ndarray]:
    """Under a transform the parts multiply, so each gets what it adds to those before it."""
    totals = transform.invert(np.cumsum([level, *parts.values()], axis=0))
    return dict(zip([LEVEL, *parts], np.diff(totals, axis=0, prepend=0), strict=True))


def _regression_effects(fitted: SarimaFit, future: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each regressor's part. A driver's counts from its past mean."""
    estimate, n = fitted.ahead(future), len(fitted.series)
    beta = estimate.solve().beta[int(estimate.orders.constant) :]
    table = estimate.problem.regressors.iloc[: n + len(future)].fillna(0.0)
    drivers = table.columns.intersection(fitted.series.drivers.columns)
    table[drivers] -= table[drivers].iloc[:n].mean() * (table[drivers].nunique() > 2)
    return {name: table[name].to_numpy() * size for name, size in zip(table, beta, strict=True)}


def _group(name: str, series: TimeSeries) -> str:
    if (name := name.removeprefix(DRIVER)) in series.drivers:
        return f"{name} (driver)"
    if name in (*FEASTS, TRADING_DAYS):
        return blocks.CALENDAR if name == TRADING_DAYS else blocks.HOLIDAYS
    kind, _, _ = name.partition(": ")
    if kind.startswith("season "):
        return _season_name(float(kind.removeprefix("season ")), series)
    return _GROUPS.get(kind, name)


def _season_name(length: float, series: TimeSeries) -> str:
    name = season_name(length, series.frequency).capitalize()
    return name if name in SEASONS else blocks.SEASON
