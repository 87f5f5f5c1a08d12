"""What regressors and long seasons explain: taken out before the blend, and put back after."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.indexed import on_calendar
from lagwise.core.transform import Transform
from lagwise.core.wording import listed
from lagwise.errors import DataError, FitError, RegressorError
from lagwise.evaluation.bands import estimation_factor
from lagwise.evaluation.sarima_average import error_with_log, preprocessings
from lagwise.regressors.fourier import Wave, season_name, season_terms
from lagwise.regressors.harmonics import choose_harmonics
from lagwise.regressors.reference import reference_estimate
from lagwise.regressors.season_search import natural_seasons, prepared
from lagwise.sarima import regression
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.spec import Preprocessing

LONGEST_PERIOD = 200  # a longer season is a smooth curve, and too dear for SARIMA terms
RECENT = 2000  # observations that settle the differencing, the transform and the long seasons
CYCLES = 6  # or this many of the longest season, if that is more
LARGEST_LOG_EFFECT = 50.0
FURTHEST_BACK = 20_000  # observations that measure the regressors


class Effect(NamedTuple):
    """values = adjusted · factors + offsets, for the series and the steps ahead."""

    factors: np.ndarray
    offsets: np.ndarray
    doubt: float = 1.0  # widens the bands, as the effects are estimated
    notes: tuple[str, ...] = ()


def short_period(period: int) -> int:
    """The season that is left to the members."""
    return period if period <= LONGEST_PERIOD else 1


def outside_effect(series: pd.Series, horizon: int, period: int, regressors: Any) -> Effect:
    """Measured once for all members, by a regression with SARIMA errors."""
    n, given = len(series), _given(series, horizon, regressors)
    nothing = Effect(np.ones(n + horizon), np.zeros(n + horizon))
    if series.min() == series.max():
        return nothing
    series = series.set_axis(given.index[:n])
    seasons = _long_seasons(series, period, horizon, given)
    if not (seasons or given.shape[1]):
        return nothing
    window = _window(seasons)
    recent = _latest(series, window)
    preprocessing = _preprocessing(recent, short_period(period), given, positive=series.min() > 0)
    table = given
    for length in seasons:
        season = choose_harmonics(recent, preprocessing, _beside(recent, table), length)
        waves = season_terms(table.index, [season])
        table = table.join(waves.drop(columns=table.columns, errors="ignore"))
    measured = _latest(series, max(window, FURTHEST_BACK)) if given.shape[1] else recent
    estimate = reference_estimate(measured, preprocessing, _beside(measured, table))
    notes = [f"Fourier terms model the {name}." for name in seasons.values()]
    if unused := [name for name in given if name not in estimate.problem.regressors]:
        notes.append(f"Left out, as the series shows no separate effect of it: {listed(unused)}.")
    return _effect_of(estimate, table, nothing._replace(notes=tuple(notes)))


def _effect_of(estimate: Estimate, table: pd.DataFrame, nothing: Effect) -> Effect:
    """Centred, so that the adjusted series keeps its level."""
    problem = estimate.problem
    beta = estimate.solve().beta[int(estimate.orders.constant) :]
    usual = problem.levels(constant=False)[: len(problem.missing)][~problem.missing].mean(axis=0)
    effect = (table[problem.regressors.columns].to_numpy() - usual) @ beta
    found = nothing._replace(doubt=estimation_factor(problem.n_observed, len(beta)))
    if problem.preprocessing.transform.is_log:
        if np.abs(effect).max() > LARGEST_LOG_EFFECT:
            raise RegressorError(
                "Some regressor values are so far from the rest that their effect is absurd. "
                "Check the future values and their units."
            )
        return found._replace(factors=np.exp(effect))
    return found._replace(offsets=effect)


def _given(series: pd.Series, horizon: int, regressors: Any) -> pd.DataFrame:
    """The regressors from the series' start to the horizon; refused if a value is lacking."""
    table = regression.line_up(regressors, series.index)
    past = regression.past_values(table, series)
    future = np.zeros((horizon, 0))
    if table.shape[1]:
        future = regression.future_values(table, series.index, horizon)
    index: pd.Index = pd.RangeIndex(len(series) + horizon)
    if getattr(series.index, "freq", None) is not None:
        index = pd.date_range(series.index[0], periods=len(index), freq=series.index.freq)
    return pd.DataFrame(np.vstack([past, future]), index, table.columns)


def _window(lengths: Iterable[float]) -> int:
    return max([RECENT, *(round(CYCLES * length) for length in lengths)])


def _latest(series: pd.Series, observations: int) -> pd.Series:
    seen = np.flatnonzero(series.notna())[-observations:]
    return series.iloc[seen[0] : seen[-1] + 1]


def _beside(stretch: pd.Series, table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[stretch.index[0] : stretch.index[-1]]


def _long_seasons(
    series: pd.Series, period: int, horizon: int, given: pd.DataFrame
) -> dict[float, str]:
    """The period if it is long, and longer cycles of the calendar that the data clearly show."""
    frequency, found = on_calendar(series)[1], []
    cycles = [length for _, length in frequency.cycles]
    if period > LONGEST_PERIOD and series.count() >= 1.5 * period:
        found = [length for length in cycles if round(length) == period] or [float(period)]
    # A week changes from one day to the next, but a year only over a month or so.
    felt = [x for x in cycles if 1 < period < round(x) <= max(7 * period, 12 * horizon)]
    if felt:
        shown = natural_seasons(prepared(_latest(series, _window(felt)), frequency), frequency)
        found += [length for length in felt if length in shown]
    return {
        length: season_name(length, frequency)
        for length in found
        if Wave(length, 1, "cos").name not in given.columns
    }


def _preprocessing(
    series: pd.Series, period: int, given: pd.DataFrame, positive: bool
) -> Preprocessing:
    """With effects that add or effects that multiply, whichever leaves the smaller errors."""
    plain = preprocessings(series.to_numpy(), period)[1]  # with the differencing that KPSS asks for
    if not positive:
        return plain
    logged, table = replace(plain, transform=Transform(0.0)), _beside(series, given)
    with suppress(DataError, FitError):
        if (
            error_with_log(*(reference_estimate(series, each, table) for each in (plain, logged)))
            < 1
        ):
            return logged
    return plain
