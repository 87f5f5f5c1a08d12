"""Series that leave a model nothing to estimate: exact patterns, and very short ones."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from lagwise.core import mixture
from lagwise.core.distribution import LocationScale
from lagwise.core.forecaster import LEVEL, MemberForecast
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted
from lagwise.forecasters.innovations import FEWEST, InnovationsFit, require_observations
from lagwise.forecasters.naive import Naive
from lagwise.forecasters.sizes import SizeForecast, Sizes
from lagwise.sarima.estimate import continued

FEWEST_TO_MODEL = 8


@dataclass(frozen=True, eq=False)
class ExactFit:
    method: str
    note: str
    fit: InnovationsFit
    dof: float = np.inf

    @property
    def residuals(self) -> pd.Series:
        return self.fit.residuals

    def forecast(self, horizon: int) -> LocationScale:
        return replace(self.fit.forecast(horizon), dof=self.dof)

    def members(self, horizon: int) -> list[MemberForecast]:
        return []


@dataclass(frozen=True, eq=False)
class ExactSizes(Sizes):
    fit: ExactFit
    adjustment: None = None

    @property
    def method(self) -> str:
        return self.fit.method

    @property
    def residuals(self) -> pd.Series:
        return self.fit.residuals

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.fit.note,)

    def outlook(self, future: pd.DataFrame, variance: np.ndarray | float = 0.0) -> SizeForecast:
        made = self.fit.forecast(len(future))
        table = made.centre + made.scale * made.deviates(mixture.SHARES)[:, None]
        return SizeForecast(table, mixture.psi_correlations(made.psi), {LEVEL: made.centre})


def exact_fit(series: TimeSeries) -> ExactFit | None:
    """None for a series that needs a model."""
    require_observations(series)
    seen = series.array[~np.isnan(series.array)]
    if np.ptp(seen) == 0:
        note = "The series is constant, so the forecast repeats it and the intervals have no width."
        return ExactFit("Constant", note, Naive().fit(series))
    if len(seen) < FEWEST_TO_MODEL:
        note = (
            f"{counted(len(seen), 'observation')} are too few for a model, so the forecast repeats "
            "the last one. Take its intervals as a rough guide."
        )
        changes = np.full(len(series), np.nan)
        changes[~np.isnan(series.array)] = np.diff(seen, prepend=np.nan)
        fit = replace(Naive().fit(series), innovations=changes, n_parameters=1)
        return ExactFit("Last value", note, fit, len(seen) - 1)
    return _exact_pattern(series, 1) or _exact_pattern(series, series.period)


def _exact_pattern(series: TimeSeries, lag: int) -> ExactFit | None:
    """A straight line, with a fixed season on it if the lag is one."""
    values = series.array
    changes = values[lag:] - values[:-lag]
    changes = changes[~np.isnan(changes)]
    if len(changes) < max(lag, FEWEST) or np.isnan(values[-lag:]).any():
        return None
    if np.ptp(changes) > 1e-12 * np.nanmax(np.abs(values)):
        return None
    note = (
        "The series has no random variation, so the forecast continues its pattern and the "
        "intervals have no width."
    )
    path = partial(_continued, values, lag, float(changes.mean()))
    return ExactFit("Exact pattern", note, InnovationsFit(series, 0 * values, path, np.ones))


def _continued(values: np.ndarray, lag: int, change: float, steps: int) -> np.ndarray:
    return continued(values, np.r_[1.0, np.zeros(lag - 1), -1.0], np.full(steps, change))
