"""What regressors and long seasons explain: taken out before the blend, and put back after."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lagwise.effects.fourier import Wave, season_name, season_terms
from lagwise.effects.harmonics import choose_harmonics
from lagwise.effects.reference import reference_estimate
from lagwise.effects.season_search import natural_seasons, prepared
from lagwise.errors import DataError, FitError
from lagwise.evaluation.bands import estimation_factor
from lagwise.evaluation.sarima_average import families
from lagwise.model import regression
from lagwise.model.estimate import Estimate
from lagwise.model.spec import Family
from lagwise.reading import on_calendar
from lagwise.wording import listed

LONGEST_PERIOD = 200  # a longer season is a smooth curve, and too dear for SARIMA terms
RECENT = 2000  # points that settle the differencing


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
    """Measured once, on the whole series, by a regression with SARIMA errors."""
    n, table = len(series), _given(series, horizon, regressors)
    nothing = Effect(np.ones(n + horizon), np.zeros(n + horizon))
    lengths = _long_seasons(series, period, table)
    if not (lengths or table.shape[1]) or series.min() == series.max():
        return nothing
    recent = series.loc[: series.last_valid_index()].to_numpy()[-RECENT:]
    choices = families(recent, short_period(period))[1::2][: 1 + (series.min() > 0)]
    given, notes = list(table.columns), []
    for length in lengths:
        season = choose_harmonics(series, choices[-1], table, length)
        waves = season_terms(table.index, [season])
        table = table.join(waves.drop(columns=table.columns, errors="ignore"))
        notes.append(f"Fourier terms model the {season_name(length, on_calendar(series)[1])}.")
    estimate = _likeliest(series, choices, table)
    used = estimate.problem.regressors.columns
    if unused := [name for name in given if name not in used]:
        notes.append(f"Left out, as the series cannot show a separate effect: {listed(unused)}.")
    effect = table[used].to_numpy() @ estimate.solve().beta[int(estimate.orders.constant) :]
    effect -= effect[:n][series.notna()].mean()
    found = nothing._replace(
        doubt=estimation_factor(estimate.problem.n_observed, len(used)), notes=tuple(notes)
    )
    if estimate.problem.family.transform.is_log:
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


def _long_seasons(series: pd.Series, period: int, table: pd.DataFrame) -> list[float]:
    """The period if it is long, and longer cycles of the calendar that the data clearly show."""
    frequency, found = on_calendar(series)[1], []
    if period > LONGEST_PERIOD and series.count() >= 1.5 * period:
        exact = [length for _, length in frequency.cycles if round(length) == period]
        found = exact or [float(period)]
    if period > 1 and any(round(length) > period for _, length in frequency.cycles):
        shown = natural_seasons(prepared(series, frequency), frequency)
        found += [length for length in shown if round(length) > period]
    return [length for length in found if Wave(length, 1, "cos").name not in table.columns]


def _likeliest(series: pd.Series, choices: list[Family], table: pd.DataFrame) -> Estimate:
    """Effects that add or effects that multiply, whichever leaves the smaller errors."""
    plain = choices[0]
    try:
        additive = reference_estimate(series, plain, table)
    except FitError:
        return reference_estimate(series, Family(d=1), table)
    for family in choices[1:]:
        with suppress(DataError, FitError):
            logged = reference_estimate(series, replace(plain, transform=family.transform), table)
            # With the log's Jacobian, the two likelihoods are of the same values.
            jacobian = np.log(series.dropna().to_numpy()[plain.lost :]).sum()
            if logged.aicc + 2 * jacobian < additive.aicc:
                return logged
    return additive
