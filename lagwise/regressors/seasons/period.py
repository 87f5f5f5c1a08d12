"""Which seasons a series has, and how the app models them unless told otherwise."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.suggestion import Suggestion
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, listed, number
from lagwise.regressors.seasons.fourier import season_name
from lagwise.regressors.seasons.search import natural_seasons, other_seasons, prepared
from lagwise.regressors.terms import LONGEST_OWN_SEASON
from lagwise.stats import spectrum

MAX_PLOTTED = 1500
LONGEST_UNDATED_PERIOD = 60
_TRADING_DAY_WAVES = 3  # months; weekdays leave peaks at 2.31 and 2.87, which are no seasons
_MONTH = 28  # days in the shortest one


@dataclass(frozen=True)
class Peak:
    period: float
    power: float
    name: str


@dataclass(frozen=True)
class Periodogram:
    periods: tuple[float, ...] = ()  # in steps, shortest first
    power: tuple[float, ...] = ()  # shares of the detrended variance
    peaks: tuple[Peak, ...] = ()  # the seasons that the data show, without their harmonics


@dataclass(frozen=True)
class SeasonProposal:
    length: float
    name: str
    sentence: str


def periodogram(series: pd.Series, frequency: Frequency) -> Periodogram:
    """Empty for a series that is too short or constant."""
    values = prepared(series, frequency)
    if not len(values):
        return Periodogram()
    power = spectrum.power_of(values)
    n = len(values)
    shown = spectrum.thinned(power, MAX_PLOTTED)[::-1]
    peaks = (
        Peak(length, float(power[int(n / length) :][:2].max()), season_name(length, frequency))
        for length in _seasons_beyond(series, values, frequency, 1)
    )
    return Periodogram(tuple((n / shown).tolist()), tuple(power[shown].tolist()), tuple(peaks))


def propose_seasons(series: pd.Series, frequency: Frequency, period: int) -> list[SeasonProposal]:
    """The seasons that a SARIMA with this period leaves out, shortest first."""
    values = prepared(series, frequency)
    return [
        SeasonProposal(
            length,
            season_name(length, frequency),
            f"A pattern repeats every {_span(length, frequency)}, more clearly than chance allows; "
            f"the data hold {counted(int(len(values) / length), 'full cycle')} of it.",
        )
        for length in _seasons_beyond(series, values, frequency, period)
    ]


def with_season(series: TimeSeries) -> TimeSeries:
    """A series without dates or a chosen period gets the one that its periodogram shows."""
    if series.chosen_period or series.frequency.days:
        return series
    period = _undated_default(prepared(series.values, series.frequency)).value
    return replace(series, chosen_period=period)


def suggest_period(series: pd.Series, frequency: Frequency) -> Suggestion[int]:
    """The season length of a SARIMA. Any further seasons are the structural model's."""
    if frequency.days >= _MONTH:
        if frequency.period == 1:
            return Suggestion(1, "Data this coarse have no season within the year.")
        return Suggestion(frequency.period, f"A year has {_span(frequency.period, frequency)}.")
    values = prepared(series, frequency)
    if not frequency.cycles:
        return _undated_default(values)
    shown = natural_seasons(series, frequency)
    is_seen_often = frequency.cycles[0][0] != "year" or frequency.period <= LONGEST_OWN_SEASON
    period = frequency.period if frequency.period in shown and is_seen_often else 1
    return Suggestion(period, _reason(shown, period, frequency, len(values)))


def _seasons_beyond(
    series: pd.Series, values: np.ndarray, frequency: Frequency, period: int
) -> list[float]:
    natural = natural_seasons(series, frequency)
    modelled = [period] if period > 1 else []
    found = natural + other_seasons(values, natural + modelled)
    if frequency.name == "monthly":
        found = [length for length in found if length >= _TRADING_DAY_WAVES]
    # A period of 14 covers a season of 7, and one of 52 is near enough to 52.18.
    return sorted(
        length
        for length in found
        if length > period * 1.01 or abs(period / length - round(period / length)) > 0.01
    )


def _undated_default(values: np.ndarray) -> Suggestion[int]:
    for length in other_seasons(values, []):
        if length % 1 == 0 and length <= LONGEST_UNDATED_PERIOD:
            return Suggestion(int(length), f"The periodogram has a clear peak at {length:g} steps.")
    return Suggestion(1, "There are no dates, and the periodogram shows no short season.")


def _reason(shown: list[float], period: int, frequency: Frequency, n: int) -> str:
    if not shown:
        shortest = frequency.cycles[0][1]
        if n < 2 * shortest:
            return (
                f"It takes two cycles of {_span(shortest, frequency)} to show a season, "
                f"and there are {n:,}."
            )
        return f"The data show no pattern by {listed((c for c, _ in frequency.cycles), 'or')}."
    named = {x: f"{season_name(x, frequency)} ({_span(x, frequency)})" for x in shown}
    sentence = f"The data show the {listed(named.values(), 'and the')}"
    if period == 1:
        return f"{sentence}, which is too long for seasonal terms."
    return f"{sentence}."


def _span(length: float, frequency: Frequency) -> str:
    return f"{number(length, 5)} {frequency.unit}s"
