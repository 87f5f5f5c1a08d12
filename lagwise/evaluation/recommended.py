"""The recommended forecast: a blend of methods that err in different ways."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.distribution import ForecastDistribution
from lagwise.core.series import check_horizon, future_index, regular
from lagwise.core.transform import Transform
from lagwise.errors import DataError, TooShortError
from lagwise.evaluation.backtests import Forecaster
from lagwise.evaluation.bands import DOF, floor_of
from lagwise.evaluation.blend import Blend, blend
from lagwise.evaluation.intermittent import intermittent_warning
from lagwise.evaluation.outside_effects import outside_effect, short_period
from lagwise.evaluation.plain_cases import plain_forecast
from lagwise.evaluation.refits import is_bridged
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing

RECIPE = (
    "Small SARIMA models are fitted to the levels and to the changes, with and without the log, "
    "and averaged by how well they fit. Their median makes half of the forecast and two "
    "smoothing methods, Theta and a damped trend, a quarter each; a method that has clearly "
    "done worse on this series gets less. The bands are set by the errors that this blend "
    "makes when it forecasts from earlier points of the series."
)
RECENT = 1000  # observations that the members see, or eight seasons if that is more


class Member(NamedTuple):
    name: str
    detail: str
    forecast: pd.Series


@dataclass(frozen=True, eq=False)
class Recommendation:
    distribution: ForecastDistribution
    members: tuple[Member, ...]
    notes: tuple[str, ...] = ()


def auto_forecast(
    series: Any, horizon: int, period: int | None = None, regressors: Any = None
) -> pd.DataFrame:
    """The recommended forecast with its 80% and 95% bands; its notes are in `.attrs["notes"]`."""
    series, period = regular(series, period, regressors)
    if regressors is not None:
        # As in `fit`, a constant or collinear regressor is refused by name.
        PreparedSeries(series, Preprocessing(), regressors).kernel_data(constant=True)
    found = recommend(series, horizon, period, regressors)
    table = found.distribution.table()
    table.attrs["notes"] = found.notes
    return table


def recommended_forecaster(period: int, regressors: Any = None) -> Forecaster:
    """Makes every choice again at each origin."""
    return lambda past, horizon: recommend(past, horizon, period, regressors).distribution


def recommend(
    series: pd.Series, horizon: int, period: int, regressors: Any = None
) -> Recommendation:
    """For a series on its calendar. Regressors that it cannot measure are left out, with a note."""
    horizon, n = check_horizon(horizon), len(series)
    if not series.count():
        raise TooShortError("The series has no values. Pass one with observations.")
    if warning := intermittent_warning(series, period):
        raise DataError(warning)
    effect = outside_effect(series, horizon, period, regressors)
    adjusted = (series.to_numpy() - effect.offsets[:n]) / effect.factors[:n]
    found = _blend_recent(adjusted, short_period(period), horizon)
    index, floor = future_index(series.index, horizon), floor_of(series)

    def restored(path: np.ndarray) -> np.ndarray:
        return np.maximum(path[-horizon:] * effect.factors[n:] + effect.offsets[n:], floor)

    scale = found.scale[-horizon:] * effect.factors[n:] * effect.doubt
    centre, psi = restored(found.centre), found.psi[:horizon]
    members = (
        Member(name, detail, pd.Series(restored(path), index, name=name))
        for name, detail, path in found.parts
    )
    distribution = ForecastDistribution(index, Transform(), centre, scale, psi, DOF, floor)
    return Recommendation(distribution, tuple(members), effect.notes + found.notes)


def _blend_recent(values: np.ndarray, period: int, horizon: int) -> Blend:
    """Its paths start after the last observation, so they also span any gap at the end."""
    seen = np.flatnonzero(~np.isnan(values))
    kept = seen[-max(RECENT, 8 * period) :]
    recent, steps = values[kept[0] : kept[-1] + 1], horizon + len(values) - 1 - kept[-1]
    found = plain_forecast(recent, period, steps)
    notes = []
    if len(kept) < len(seen):
        notes.append(f"The members learn from the latest {len(kept):,} observations.")
    if found is None:
        if period > 1 and len(kept) <= 2 * period:
            notes.append("It takes more than two full seasons to measure one, so expect less.")
        if len(recent) > len(kept):
            who = "The members" if is_bridged(recent, period) else "Theta and the damped trend"
            notes.append(f"{who} bridge the gaps with the season and a straight line.")
        found = blend(recent, period, steps)
    return found._replace(notes=(*notes, *found.notes))
