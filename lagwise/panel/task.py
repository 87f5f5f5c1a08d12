"""The work on one series, and what comes back from it. This is all that a worker imports."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lagwise.core import exog
from lagwise.core.findings import Measure
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.frequency import Frequency
from lagwise.core.tabulated import Tabulated
from lagwise.core.threads import one_thread
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, stamp
from lagwise.errors import LagwiseError
from lagwise.evaluation.cross_validation import usual_horizon
from lagwise.forecasters.exact import FEWEST_TO_MODEL
from lagwise.forecasters.future_drivers import unmeant_plans
from lagwise.panel.scoring import BacktestSums

FAILED, ENDED, ODD_PLAN, BREAK, WORSE, SHORT, NEW, LATE, INCOMPLETE = CONCERNS = (
    "Failed",
    "Ended",
    "Odd plan",
    "Recent break",
    "Worse than baseline",
    "Too short",
    "New",
    "Not up to date",
    "Incomplete",
)
ERRORS_KEPT = 120  # the latest, from which the correlation between series is taken


@dataclass(frozen=True, eq=False)
class SeriesResult:
    """A base forecast. One that failed has only its concern."""

    concerns: dict[str, str]  # why it needs a look: each label with its sentence
    method: str = ""
    distribution: Tabulated = field(default_factory=lambda: Tabulated.zero(pd.RangeIndex(0)))
    errors: np.ndarray = field(default_factory=lambda: np.zeros(ERRORS_KEPT))  # 0 where unknown
    score: BacktestSums = field(default_factory=BacktestSums)
    notes: tuple[str, ...] = ()
    effects: tuple[Measure, ...] = ()

    @property
    def failure(self) -> str | None:
        return self.concerns.get(FAILED)


Work = Callable[[], SeriesResult]


def failed(error: BaseException) -> SeriesResult:
    return SeriesResult({FAILED: str(error) if isinstance(error, LagwiseError) else repr(error)})


def results_of(chunk: list[Work]) -> list[SeriesResult]:
    found = []
    for work in chunk:
        try:
            found.append(work())
        except Exception as error:
            found.append(failed(error))
    return found


@dataclass(frozen=True, eq=False)
class Task:
    forecaster: Forecaster
    values: pd.Series
    drivers: pd.DataFrame | None  # from the series' first row, and on past its last if known
    frequency: Frequency
    period: int | None
    lag: int  # from the series' end to the table's; it is forecast across
    horizon: int
    levels: tuple[float, ...]
    is_joint: bool  # whether it may become part of a total
    with_notes: bool
    is_backtest: bool

    @one_thread
    def __call__(self) -> SeriesResult:
        series = as_series(self.values, self.drivers, self.frequency, self.period)
        future = None if self.drivers is None else self.drivers.iloc[len(series) :]
        fitted, steps = self.forecaster.fit(series), self.lag + self.horizon
        made = Tabulated.of(fitted.forecast(steps, future), self.levels, self.lag)
        found = SeriesResult({}, fitted.method or self.forecaster.name, made)
        if not self.is_backtest:
            found = result_of(series, fitted, made, found.method, self.lag, future)
            found = replace(found, notes=fitted.notes(steps, future) if self.with_notes else ())
        return replace(found, errors=latest_errors(fitted, self.lag)) if self.is_joint else found


def result_of(
    series: TimeSeries,
    fitted: FittedForecaster,
    made: Tabulated,
    method: str,
    lag: int,
    future: pd.DataFrame | None,
) -> SeriesResult:
    effects = fitted.measures if series.drivers.shape[1] else ()
    concerns = _concerns(series, fitted, lag)
    if unmeant := unmeant_plans(series, lag + len(made.index), future):
        concerns[ODD_PLAN] = " ".join(unmeant)
    return SeriesResult(concerns, method, made, effects=effects)


def as_series(
    values: pd.Series, drivers: pd.DataFrame | None, frequency: Frequency, period: int | None
) -> TimeSeries:
    if drivers is None:
        return TimeSeries(values, frequency, period)
    past = pd.DataFrame(exog.past_values(drivers, values), values.index, drivers.columns)
    return TimeSeries(values, frequency, period, past)


def latest_errors(fitted: FittedForecaster, lag: int) -> np.ndarray:
    """Standardised one-step errors, up to the table's end."""
    errors = fitted.residuals
    scores = ((errors - errors.mean()) / (errors.std() or 1)).clip(-4, 4).fillna(0)
    return np.r_[np.zeros(ERRORS_KEPT), scores, np.zeros(lag)][-ERRORS_KEPT:]


def _concerns(series: TimeSeries, fitted: FittedForecaster, lag: int) -> dict[str, str]:
    found, frequency, recent = {}, series.frequency, usual_horizon(series)
    on_sale = series.array[(series.array > 0).argmax() if series.is_quantity else 0 :]
    count = int(np.count_nonzero(~np.isnan(on_sale)))
    for each in fitted.findings:
        is_recent = each.times[0] >= series.index[-min(recent, len(series))]
        if each.kind == "stopped":
            found = {ENDED: f"{each.sentence} {each.outlook}".strip()}
        elif each.kind in ("shift", "unsettled") and is_recent and not each.is_kept:
            found[BREAK] = f"{each.sentence} {each.outlook}".strip()
    if len(on_sale) < 2 * series.period or count < FEWEST_TO_MODEL:
        too_few = ", which is under two seasons" if count < 2 * series.period else ""
        found[SHORT] = f"It has only {counted(count, 'value')}{too_few}."
    if lag:
        last = stamp(series.index[-1], frequency.name)
        found[LATE] = f"Its values stop at {last}, so it is forecast across the gap."
    return found
