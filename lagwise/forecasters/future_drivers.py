"""The drivers' values for the steps ahead: as given, or else forecast."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.forecaster import Forecaster
from lagwise.core.series import check_horizon
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import listed
from lagwise.evaluation.cross_validation import centre_and_deviation


class FutureDrivers(NamedTuple):
    values: pd.DataFrame
    deviations: dict[str, np.ndarray]  # of the drivers that had to be forecast; 0 where given

    def swings(self) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        """The values with each of those one deviation lower, and higher."""
        values = self.values
        return [
            (values.assign(**{name: values[name] - by}), values.assign(**{name: values[name] + by}))
            for name, by in self.deviations.items()
        ]


def completed(
    series: TimeSeries, horizon: int, future: pd.DataFrame | None, forecaster: Forecaster
) -> FutureDrivers:
    known, deviations = _given(series, horizon, future), {}
    for name in _lacking(known):
        lacking = ~np.isfinite(known[name].to_numpy())
        own = series.with_values(series.drivers[name].to_numpy())
        centre, deviation = centre_and_deviation(forecaster.fit(own).forecast(horizon))
        known[name], deviations[name] = np.where(lacking, centre, known[name]), deviation * lacking
    return FutureDrivers(known, deviations)


def driver_notes(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> tuple[str, ...]:
    if not (lacking := _lacking(_given(series, horizon, future))):
        return ()
    return (
        f"Future values of {listed(lacking)} are not given. They are forecast, with wider bands.",
    )


def _lacking(given: pd.DataFrame) -> list[str]:
    return list(given.columns[~np.isfinite(given.to_numpy()).all(axis=0)])


def _given(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> pd.DataFrame:
    columns = series.drivers.columns
    values = np.full((check_horizon(horizon), len(columns)), np.nan)
    if future is not None and len(columns):
        rows = future if future.columns.equals(columns) else future.reindex(columns=columns)
        values[: len(future)] = rows.to_numpy(float)[:horizon]
    return pd.DataFrame(values, columns=columns)
