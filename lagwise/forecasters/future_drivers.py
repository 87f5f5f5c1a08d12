"""The drivers' values for the steps ahead: as planned, or else forecast."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.forecaster import Forecaster
from lagwise.core.series import check_horizon
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import Transform
from lagwise.core.wording import listed, number, stamp
from lagwise.evaluation.cross_validation import centre_and_deviation
from lagwise.regressors.drivers import trust

FELT_DOUBT = 0.01  # of the level, from which a value beyond the range gets a note


class FutureDrivers(NamedTuple):
    values: pd.DataFrame
    deviations: dict[str, np.ndarray]  # of the drivers that had to be forecast; 0 where planned
    doubt: np.ndarray  # from planned values beyond the range seen, as a share of the level

    def variance(
        self, effect: Callable[[pd.DataFrame], np.ndarray], series: TimeSeries, scale: Transform
    ) -> np.ndarray:
        """Of their `effect` on that `scale`: from the doubt, and from each forecast's error."""
        values, level = (
            self.values,
            np.median(series.values.dropna().to_numpy()[-100:], keepdims=True),
        )
        variance = np.zeros(len(values))
        if self.doubt.any():
            variance += (scale.apply(level * (1 + self.doubt)) - scale.apply(level)) ** 2
        for name, deviation in self.deviations.items():
            low, middle, high = (
                effect(values.assign(**{name: values[name] + side * deviation}))
                for side in (-1, 0, 1)
            )
            variance += ((low - middle) ** 2 + (high - middle) ** 2) / 2
        return variance


def completed(
    series: TimeSeries, horizon: int, future: pd.DataFrame | None, forecaster: Forecaster
) -> FutureDrivers:
    """A value that cannot be meant counts as not given."""
    table, deviations, doubt = _planned(series, horizon, future), {}, np.zeros(horizon)
    for name in table:
        planned, seen = table[name].to_numpy(), _seen(series, name)
        doubt = np.hypot(doubt, np.nan_to_num(trust.doubt(planned, seen)))
        if (is_lacking := np.isnan(planned) | trust.cannot_be_meant(planned, seen)).any():
            past = series.drivers[name].to_numpy()
            own = series.with_values(np.where(trust.cannot_be_meant(past, seen), np.nan, past))
            centre, deviation = centre_and_deviation(forecaster.fit(own).forecast(horizon))
            table[name] = np.where(is_lacking, centre, planned)
            deviations[name] = deviation * is_lacking
    return FutureDrivers(table, deviations, doubt)


def unmeant_plans(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> list[str]:
    """A sentence for each driver with a planned value that cannot be meant."""
    found = []
    for name, planned in _planned(series, horizon, future).items():
        seen = _seen(series, name)
        if len(steps := np.flatnonzero(trust.cannot_be_meant(planned.to_numpy(), seen))):
            when = stamp(series.future_index(horizon)[steps[0]], series.frequency.name)
            more = f" and {len(steps) - 1:,} more" if len(steps) > 1 else ""
            found.append(
                f"The planned {name} of {number(planned[steps[0]])} ({when}{more}) cannot be "
                f"meant, as it is usually {number(np.median(seen))}. It is taken as unknown."
            )
    return found


def driver_notes(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> tuple[str, ...]:
    table, found = _planned(series, horizon, future), unmeant_plans(series, horizon, future)
    if lacking := list(table.columns[table.isna().any()]):
        found.append(
            f"Future values of {listed(lacking)} are not given. "
            "They are forecast, with wider intervals."
        )
    for name in table:
        planned, seen = table[name].to_numpy(), _seen(series, name)
        if (trust.doubt(planned, seen) > FELT_DOUBT)[~trust.cannot_be_meant(planned, seen)].any():
            found.append(
                f"The planned {name} leaves the range that was seen ({number(seen.min())} to "
                f"{number(seen.max())}), so its effect levels off and the intervals widen."
            )
    return tuple(found)


def _seen(series: TimeSeries, name: str) -> np.ndarray:
    """A driver's values where the series shows their effect: for a quantity, at its sales."""
    is_sold = series.array > 0
    is_seen = is_sold if series.is_quantity and is_sold.any() else ~np.isnan(series.array)
    return series.drivers[name].to_numpy()[is_seen]


def _planned(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> pd.DataFrame:
    columns = series.drivers.columns
    values = np.full((check_horizon(horizon), len(columns)), np.nan)
    if future is not None and len(columns):
        rows = future if future.columns.equals(columns) else future.reindex(columns=columns)
        values[: len(future)] = rows.to_numpy(float)[:horizon]
    return pd.DataFrame(np.where(np.isfinite(values), values, np.nan), columns=columns)
