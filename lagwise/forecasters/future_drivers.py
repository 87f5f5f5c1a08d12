"""The drivers' values for the steps ahead: as planned, or else forecast."""

from collections.abc import Callable
from functools import lru_cache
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


class _PlannedDriver(NamedTuple):
    """One driver's values for the steps ahead."""

    values: np.ndarray  # NaN where not given
    seen: np.ndarray  # its past ones, where the series shows their effect
    is_unmeant: np.ndarray


def completed(
    series: TimeSeries, horizon: int, future: pd.DataFrame | None, forecaster: Forecaster
) -> FutureDrivers:
    """A value that cannot be meant counts as not given."""
    columns, deviations, doubt = {}, {}, np.zeros(check_horizon(horizon))
    for name, (values, seen, is_unmeant) in _plans(series, horizon, future).items():
        doubt = np.hypot(doubt, np.nan_to_num(trust.doubt(values, seen)))
        if (is_lacking := np.isnan(values) | is_unmeant).any():
            past = series.drivers[name].to_numpy()
            own = series.with_values(np.where(trust.cannot_be_meant(past, seen), np.nan, past))
            centre, deviation = centre_and_deviation(forecaster.fit(own).forecast(horizon))
            values, deviations[name] = np.where(is_lacking, centre, values), deviation * is_lacking
        columns[name] = values
    return FutureDrivers(pd.DataFrame(columns) if columns else _blank(horizon), deviations, doubt)


def unmeant_plans(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> list[str]:
    """A sentence for each driver with a planned value that cannot be meant."""
    found = []
    for name, (values, seen, is_unmeant) in _plans(series, horizon, future).items():
        if len(steps := np.flatnonzero(is_unmeant)):
            when = stamp(series.future_index(horizon)[steps[0]], series.frequency.name)
            more = f" and {len(steps) - 1:,} more" if len(steps) > 1 else ""
            found.append(
                f"The planned {name} of {number(values[steps[0]])} ({when}{more}) cannot be "
                f"meant, as it is usually {number(np.median(seen))}. It is taken as unknown."
            )
    return found


def driver_notes(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> tuple[str, ...]:
    plans, found = _plans(series, horizon, future), unmeant_plans(series, horizon, future)
    if lacking := [name for name, plan in plans.items() if np.isnan(plan.values).any()]:
        found.append(
            f"Future values of {listed(lacking)} are not given. "
            "They are forecast, with wider intervals."
        )
    for name, (values, seen, is_unmeant) in plans.items():
        if (trust.doubt(values, seen) > FELT_DOUBT)[~is_unmeant].any():
            found.append(
                f"The planned {name} leaves the range that was seen ({number(seen.min())} to "
                f"{number(seen.max())}), so its effect levels off and the intervals widen."
            )
    return tuple(found)


def _plans(
    series: TimeSeries, horizon: int, future: pd.DataFrame | None
) -> dict[str, _PlannedDriver]:
    """An export leaves a whole row blank, so beside a blank price no new zero is meant either."""
    is_sold, plans = series.array > 0, {}
    is_seen = is_sold if series.is_quantity and is_sold.any() else ~np.isnan(series.array)
    for name in series.drivers.columns.tolist():
        values, seen = np.full(horizon, np.nan), series.drivers[name].to_numpy()[is_seen]
        if future is not None and name in future:
            values[: len(future)] = future[name].to_numpy(float)[:horizon]
        values[np.isinf(values)] = np.nan
        plans[name] = _PlannedDriver(values, seen, trust.cannot_be_meant(values, seen))
    is_blank = sum(plan.is_unmeant for plan in plans.values()) > 0
    for values, seen, is_unmeant in plans.values():
        is_unmeant |= is_blank & (values == 0) & (seen.min() > 0) & (not trust.is_flag(seen))
    return plans


@lru_cache(8)
def _blank(rows: int) -> pd.DataFrame:
    return pd.DataFrame(index=range(rows))
