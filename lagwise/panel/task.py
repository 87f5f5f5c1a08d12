"""The work on one series, and what comes back from it. This is all that a worker imports."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core import exog
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.frequency import Frequency
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, stamp
from lagwise.evaluation.backtest import backtest
from lagwise.evaluation.cross_validation import choose_origins, hindcasts, usual_horizon
from lagwise.forecasters import explanation
from lagwise.forecasters.ensemble import EnsembleFit
from lagwise.forecasters.exact import FEWEST_TO_MODEL, DegenerateFit
from lagwise.forecasters.intermittent import Intermittent
from lagwise.forecasters.naive import Naive, SeasonalNaive
from lagwise.forecasters.recommended import RecommendedFit
from lagwise.forecasters.verdicts import FEWEST_ORIGINS, verdict
from lagwise.forecasters.with_effects import WithEffectsFit
from lagwise.panel.borrowing import BorrowedFit, Borrowing, launch
from lagwise.panel.reconciliation import SCORES
from lagwise.regressors.seasons import with_season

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


class Score(NamedTuple):
    """Mean absolute errors in the backtest; NaN without one."""

    mae: float = math.nan
    baseline_mae: float = math.nan  # of seasonal naive, or of naive without a season
    verdict: str = ""

    @property
    def gain(self) -> float:
        return 1 - self.mae / self.baseline_mae if self.baseline_mae else math.nan


@dataclass(frozen=True, eq=False)
class SeriesResult:
    """A base forecast. One that failed has only its concern."""

    concerns: dict[str, str]  # why it needs a look: each label with its sentence
    method: str = ""
    index: pd.Index = field(default_factory=lambda: pd.RangeIndex(0))
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    mean: np.ndarray = field(default_factory=lambda: np.zeros(0))
    floor: float = 0.0
    quantiles: np.ndarray = field(default_factory=lambda: np.zeros(0))  # a row for each of SCORES
    errors: np.ndarray = field(default_factory=lambda: np.zeros(ERRORS_KEPT))  # 0 where unknown
    score: Score = field(default_factory=Score)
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
        made, kept = fitted.forecast(steps, future), slice(self.lag, None)
        found = SeriesResult(
            _concerns(series, fitted, self.lag),
            _method(fitted) or self.forecaster.name,
            made.index[kept],
            {name: values[kept] for name, values in made.columns(self.levels).items()},
            made.mean[kept],
            made.floor,
        )
        if self.is_joint:
            quantiles = np.array([made.quantile(share)[kept] for share in special.ndtr(SCORES)])
            errors = np.r_[np.zeros(ERRORS_KEPT), _errors(series, fitted), np.zeros(self.lag)]
            found = replace(found, quantiles=quantiles, errors=errors[-ERRORS_KEPT:])
        if not self.origins:
            return found
        score, is_worse = self._tested(series)
        is_borrowed = isinstance(fitted, BorrowedFit)
        return replace(
            found,
            concerns=found.concerns | ({WORSE: score.verdict} if is_worse else {}),
            score=score,
            notes=(BORROWED,) if is_borrowed else explanation.notes(fitted, steps, future),
        )

    def _tested(self, series: TimeSeries) -> tuple[Score, bool]:
        seasonal = with_season(series)
        cuts = choose_origins(seasonal, self.horizon, self.origins)
        rival = SeasonalNaive() if cuts and 1 < seasonal.period < cuts[0] else Naive()
        own = backtest(self.forecaster, series, cuts, self.horizon, ())
        baseline = backtest(rival, seasonal, cuts, self.horizon, ())
        said = verdict(own, {rival.name: baseline}, seasonal)
        if own.shared_with(baseline).n_origins < min(self.origins, FEWEST_ORIGINS):
            return Score(verdict=said.sentence), False
        errors = (own.shared_with(baseline).accuracy.mae, baseline.shared_with(own).accuracy.mae)
        return Score(*errors, said.sentence), said.tone == "bad"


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
