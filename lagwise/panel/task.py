"""The work on one series, and what comes back from it. This is all that a worker imports."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lagwise.core import exog
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.frequency import Frequency
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, stamp
from lagwise.evaluation.cross_validation import hindcasts, usual_horizon
from lagwise.forecasters import explanation
from lagwise.forecasters.ensemble import EnsembleFit
from lagwise.forecasters.exact import FEWEST_TO_MODEL, DegenerateFit
from lagwise.forecasters.intermittent import Intermittent
from lagwise.forecasters.recommended import RecommendedFit
from lagwise.forecasters.with_effects import WithEffectsFit
from lagwise.panel.borrowing import BorrowedFit, Borrowing, launch
from lagwise.panel.scoring import BacktestSums, backtest_sums

FAILED, ENDED, BREAK, WORSE, SHORT, LATE, INCOMPLETE = CONCERNS = (
    "Failed",
    "Ended",
    "Recent break",
    "Worse than baseline",
    "Too short",
    "Not up to date",
    "Incomplete",
)
ERRORS_KEPT = 120  # the latest, from which the correlation between series is taken
BORROWED = "It borrows seasons and holidays from the longer series beside it."


@dataclass(frozen=True, eq=False)
class SeriesResult:
    """A base forecast. One that failed has only its concern."""

    concerns: dict[str, str]  # why it needs a look: each label with its sentence
    method: str = ""
    distribution: Tabulated = field(default_factory=lambda: Tabulated.zero(pd.RangeIndex(0)))
    errors: np.ndarray = field(default_factory=lambda: np.zeros(ERRORS_KEPT))  # 0 where unknown
    score: BacktestSums = field(default_factory=BacktestSums)
    notes: tuple[str, ...] = ()

    @property
    def failure(self) -> str | None:
        return self.concerns.get(FAILED)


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
    origins: int  # of the backtest
    is_joint: bool  # whether it may become part of a total

    def __call__(self) -> SeriesResult:
        series, future = TimeSeries(self.values, self.frequency, self.period), None
        if self.drivers is not None:
            past = pd.DataFrame(exog.past_values(self.drivers, self.values), series.index)
            series = replace(series, drivers=past.set_axis(self.drivers.columns, axis=1))
            future = self.drivers.iloc[len(series) :]
        fitted, steps = self.forecaster.fit(series), self.lag + self.horizon
        made = Tabulated.of(fitted.forecast(steps, future), self.levels, self.lag)
        method = _method(fitted) or self.forecaster.name
        found = SeriesResult(_concerns(series, fitted, self.lag), method, made)
        if self.is_joint:
            errors = np.r_[np.zeros(ERRORS_KEPT), _errors(series, fitted), np.zeros(self.lag)]
            found = replace(found, errors=errors[-ERRORS_KEPT:])
        if not self.origins:
            return found
        score = backtest_sums(self.forecaster, series, self.horizon, self.origins)
        is_borrowed = isinstance(fitted, BorrowedFit)
        return replace(
            found,
            concerns=found.concerns | ({WORSE: score.sentence} if score.is_clearly_worse else {}),
            score=score,
            notes=(BORROWED,) if is_borrowed else explanation.notes(fitted, steps, future),
        )


def _rest(fitted: FittedForecaster) -> object:
    """What forecasts the series once its effects are out."""
    if not isinstance(fitted, RecommendedFit):
        return None
    return fitted.fit.rest if isinstance(fitted.fit, WithEffectsFit) else fitted.fit


def _method(fitted: FittedForecaster) -> str | None:
    rest = _rest(fitted)
    if isinstance(rest, EnsembleFit):
        return f"Blend, led by {rest.methods[rest.weights.argmax()].name}"
    if isinstance(rest, DegenerateFit):
        return rest.name
    if isinstance(fitted, BorrowedFit):
        return Borrowing.name
    return Intermittent.name if rest else None


def _errors(series: TimeSeries, fitted: FittedForecaster) -> np.ndarray:
    """Standardised one-step errors. A method that keeps none has the naive forecast's."""
    if isinstance(rest := _rest(fitted), EnsembleFit):
        own = rest.series
        end = np.flatnonzero(~np.isnan(own.array))[-1] + 1  # a closure at the end is blanked out
        cuts = np.arange(max(end - ERRORS_KEPT, min(end // 2, 60)), end)
        pairs = zip(rest.methods, rest.fits, strict=True)
        past = np.array([hindcasts(*pair, own, cuts, 1) for pair in pairs])[..., 0]
        centre, deviation = np.tensordot(rest.weights, past, 1)
        scaled = (own.array[cuts] - centre) / np.where(deviation > 0, deviation, np.nan)
        errors = pd.Series(scaled, own.index[cuts]).reindex(series.index)
    else:
        errors = series.values.diff()
    return ((errors - errors.mean()) / (errors.std() or 1)).clip(-4, 4).fillna(0).to_numpy()


def _concerns(series: TimeSeries, fitted: FittedForecaster, lag: int) -> dict[str, str]:
    found, frequency, recent = {}, series.frequency, usual_horizon(series)
    seen = series.values.iloc[launch(series.array) :].dropna()
    sold = np.flatnonzero(seen.to_numpy())
    silence = np.diff(sold, append=len(seen)) - 1
    if len(sold) > 3 and silence[-1] > max(2 * silence[:-1].max(), recent // 4, 3):
        found[ENDED] = f"It has been zero since {stamp(seen.index[sold[-1] + 1], frequency.name)}."
    elif isinstance(fitted, RecommendedFit):
        for each in explanation.set_aside(fitted):
            is_recent = each.times[0] >= series.index[-min(recent, len(series))]
            if each.outlier.kind != "one-off" and is_recent and not each.is_kept:
                found[BREAK] = each.sentence
    if len(seen) < max(2 * series.period, FEWEST_TO_MODEL):
        borrowed = f" {BORROWED}" * isinstance(fitted, BorrowedFit)
        found[SHORT] = f"It has only {counted(len(seen), 'value')}.{borrowed}"
    if lag:
        last = stamp(series.index[-1], frequency.name)
        found[LATE] = f"Its values stop at {last}, so it is forecast across the gap."
    return found
