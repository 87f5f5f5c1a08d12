"""From what the user chose to the series and the table of regressors that a model gets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.times import extended
from lagwise.core.timeseries import TimeSeries
from lagwise.regressors.calendar.columns import calendar_terms
from lagwise.regressors.drivers.events import covered, shock_terms
from lagwise.regressors.drivers.values import driver_terms
from lagwise.regressors.seasons.fourier import season_terms
from lagwise.regressors.spec import Effects


def design(
    effects: Effects,
    series: pd.Series,
    frequency: Frequency,
    columns: pd.DataFrame,
    horizon: int,
    scenario: int = 0,
) -> pd.DataFrame:
    """One row for each point of the series and of the horizon.

    Of two columns that say the same the core drops the later, so the user's own come first.
    """
    index = extended(series.index, after=horizon)
    drivers = driver_terms(effects, series.index, columns, horizon, scenario).set_axis(index)
    return drivers.join(_fixed_terms(effects, index, len(series), frequency))


def regressors_of(
    effects: Effects, series: TimeSeries, future: pd.DataFrame | None = None
) -> pd.DataFrame:
    """As `design` less holidays, for a series with its drivers. `future` has their rows ahead."""
    effects = replace(effects, calendar=replace(effects.calendar, country=None, subdivision=None))
    index = extended(series.index, after=0 if future is None else len(future))
    table = _fixed_terms(effects, index, len(series), series.frequency)
    if not series.drivers.shape[1]:
        return table
    return pd.concat([series.drivers, future]).set_axis(index).join(table)


def _fixed_terms(
    effects: Effects, index: pd.Index, past: int, frequency: Frequency
) -> pd.DataFrame:
    """The columns that follow from the times alone. The first `past` points are to be fitted."""
    parts = [
        shock_terms(effects.shocks, index, frequency),
        season_terms(index, effects.seasons),
        calendar_terms(effects.calendar, index, past, frequency),
    ]
    return pd.concat(parts, axis=1).astype(float).set_axis(index)


def masked(series: pd.Series, effects: Effects, columns: pd.DataFrame | None = None) -> pd.Series:
    """With gaps for ignored stretches, and for the first points, which a lagged driver misses.

    Given `columns`, points are kept for which the file has driver values from before the series.
    """
    hidden = np.zeros(len(series), bool)
    for shock in effects.shocks:
        if shock.kind == "ignore":
            hidden |= covered(shock, series.index)
    lags = np.array([driver.lag for driver in effects.drivers])
    before_start = np.arange(len(series))[:, None] < lags
    if columns is not None and lags.any():
        before_start &= driver_terms(effects, series.index, columns, 0, 0).isna().to_numpy()
    return series.mask(hidden | before_start.any(axis=1))
