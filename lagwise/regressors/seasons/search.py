"""Finding seasons: the calendar's own by a direct test, any others from the periodogram."""

import numpy as np
import pandas as pd

from lagwise.core.frequency import FREQUENCIES, Frequency
from lagwise.core.series import fill_gaps
from lagwise.core.timeseries import TimeSeries
from lagwise.regressors.adjustment import Assumptions, usable_history, without_zeros
from lagwise.regressors.components import WEEK, YEAR
from lagwise.regressors.seasons.chance import chance_of, has_seasonal_autocorrelation
from lagwise.regressors.structure import fit_structure
from lagwise.stats.seasonality import season_evidence
from lagwise.stats.spectrum import peak_lengths

SIGNIFICANCE = 0.002
YEAR_SIGNIFICANCE = 0.01  # against a level that only wanders
CLEAR_WEEK = 10.0  # as evidence; slots that each show a little add up to much
TELLING_DAYS = 180  # show the seasons within a week
MOST_OTHERS = 3
_FEWEST_POINTS = 12
_MOST_TESTS = 6
_LOW_HARMONIC = 4  # a peak at up to this multiple of a longer one's frequency is part of it


def prepared(series: pd.Series, frequency: Frequency) -> np.ndarray:
    """From the first observation to the last, filled and at unit scale; empty if of no use."""
    seen = np.flatnonzero(series.notna())
    if len(seen) < _FEWEST_POINTS:
        return np.zeros(0)
    values = fill_gaps(series.to_numpy()[seen[0] : seen[-1] + 1], frequency.period)
    if np.diff(values).std() <= 1e-12 * np.abs(values).max():  # constant, or a straight line
        return np.zeros(0)
    return (values - values.mean()) / values.std()


def natural_seasons(series: pd.Series, frequency: Frequency) -> list[float]:
    """Those of the frequency's cycles that the structural model finds, shortest first."""
    values = prepared(series, frequency)
    if not len(values) or not frequency.cycles:
        return []
    history = usable_history(TimeSeries(series, frequency), Assumptions())
    if frequency.days < 1:
        history = history[-round(TELLING_DAYS / frequency.days) :]
    sizes = without_zeros(history)
    model = fit_structure(sizes if sizes.count >= _FEWEST_POINTS else history, place=False)
    found = []
    for cycle, length in frequency.cycles:
        is_own = round(length) == frequency.period
        if cycle == "year" and model.grid.slots > 1:  # the days' means reach further back
            days = series.tz_localize(None).resample("D").mean()
            is_shown = 365.25 in natural_seasons(days, FREQUENCIES["daily"])
        elif cycle == "year" and not model.has_own_season:
            # Waves need two years. Weeks can repeat the last year, so for them a good one will do.
            if sizes is not history:  # closed holidays are no season
                values = prepared(sizes.values, frequency)
            is_few_weeks = is_own and len(values) < 2.5 * length
            is_shown = (
                (model.chance(YEAR) > 0.8 or not is_few_weeks)
                and len(values) >= (1.3 if is_own else 2) * length - 1
                and (is_few_weeks or chance_of(values, length) < YEAR_SIGNIFICANCE)
            )
        elif cycle == "week" and WEEK in model.fitted:
            evidence = model.fit.evidence(model.components == WEEK, model.fitted[WEEK])
            is_shown = evidence * model.grid.slots**0.5 > CLEAR_WEEK
        else:
            is_shown = is_own and season_evidence(values, round(length)).p_value < SIGNIFICANCE
        if is_shown or (is_own and has_seasonal_autocorrelation(values, frequency.period)):
            found.append(float(length))
    return found


def other_seasons(values: np.ndarray, known: list[float]) -> list[float]:
    """Peaks that are no harmonics of the known seasons or of one another, highest first."""
    n, tests = len(values), 0
    found: list[float] = []
    for length in (_rounded(peak, n) for peak in (peak_lengths(values) if n else ())):
        explained = any(_is_harmonic(length, other, n) for other in known + found)
        if explained or 2 * length > n:
            continue
        # Any of the n / 2 frequencies might have stood out.
        if chance_of(_less_seasons(values, known + found), length) * n / 2 < SIGNIFICANCE:
            found = [x for x in found if not _is_harmonic(x, length, n, _LOW_HARMONIC)] + [length]
        tests += 1
        if tests == _MOST_TESTS:
            break
    return found[:MOST_OTHERS]


def _rounded(length: float, n: int) -> float:
    """A whole number if the series cannot tell the two apart: a quarter cycle over its length."""
    return float(round(length)) if abs(n / length - n / round(length)) < 0.25 else round(length, 2)


def _is_harmonic(length: float, of: float, n: int, highest: float = np.inf) -> bool:
    """Near enough counts: a season whose size changes has side peaks beside each harmonic."""
    multiple = round(of / length)
    tolerance = max(0.05, 0.75 * of / n)
    return 1 <= multiple <= highest and abs(of / length - multiple) <= tolerance


def _less_seasons(values: np.ndarray, lengths: list[float]) -> np.ndarray:
    """Less the mean at each position of every season, which would otherwise pass for noise."""
    steps = np.arange(len(values))
    for length in lengths:
        level = pd.Series(values).rolling(round(length), center=True, min_periods=1).mean()
        positions = np.floor(steps % length).astype(int)
        values = values - (values - level).groupby(positions).transform("mean").to_numpy()
    return values
