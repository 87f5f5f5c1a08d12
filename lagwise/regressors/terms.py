"""From what the user chose to the series and the table of regressors that a model gets."""

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.times import extended, place
from lagwise.regressors.calendar_terms import calendar_terms
from lagwise.regressors.drivers import driver_terms
from lagwise.regressors.fourier import season_terms
from lagwise.regressors.naming import shock_names
from lagwise.regressors.spec import Effects, Shock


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
    shocks = shock_names(effects, frequency)
    parts = [
        driver_terms(effects, series.index, columns, horizon, scenario),
        pd.DataFrame({name: covered(shock, index) for name, shock in shocks.items()}, index),
        season_terms(index, effects.seasons),
        calendar_terms(effects.calendar, index, len(series), frequency),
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


def covered(shock: Shock, index: pd.Index) -> np.ndarray:
    """The points that a shock touches; none or all of them if it lies outside the index."""
    positions = np.arange(len(index))
    last = len(index) if shock.kind == "shift" else place(index, shock.end or shock.start)
    return (positions >= place(index, shock.start)) & (positions <= last)
