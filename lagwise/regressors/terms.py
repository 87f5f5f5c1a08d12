"""Which terms the structural model of a series has, and their columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd

from lagwise.core.timeseries import NO_DRIVERS, TimeSeries
from lagwise.errors import SpecError
from lagwise.regressors.calendar import recurrence
from lagwise.regressors.calendar.blocks import (
    feast_columns,
    holiday_day_blocks,
    holiday_week_block,
    less_usual,
    month_day_block,
    month_wave_block,
    trading_day_block,
    year_end_block,
)
from lagwise.regressors.calendar.dates import YEAR_END, is_between
from lagwise.regressors.calendar.holidays import (
    FEASTS,
    Holidays,
    Place,
    holidays_of,
    listed_feasts,
    place_of,
)
from lagwise.regressors.calendar.screening import detect_place, surprises, with_closed_days
from lagwise.regressors.components import LIKELY, SEASON, UNLIKELY, YEAR, YEAR_DAYS, trend_block
from lagwise.regressors.drivers.blocks import driver_blocks
from lagwise.regressors.drivers.trust import is_flag
from lagwise.regressors.grid import Grid, grid_of, weekdays, years_of
from lagwise.regressors.seasons.blocks import cycle_blocks, week_block, year_blocks
from lagwise.regressors.shared import Shared
from lagwise.stats.level_regression import Block, Design

MOST_BENT = 6  # drivers; with more, each has a straight effect
FEWEST_TO_BEND = 60  # rows
LONGEST_OWN_SEASON = 24  # a longer one is too sparsely seen for smoothing or SARIMA terms

PlaceChoice = Place | Literal[False] | None  # None: as the series shows; False: no holidays


@dataclass(frozen=True)
class Terms:
    """What the model holds besides the drivers."""

    place: Place | None = None
    feasts: tuple[str, ...] = ()  # that move
    has_year_end: bool = False
    recurrences: tuple[recurrence.Recurrence, ...] = ()
    changes: tuple[recurrence.SeasonChange, ...] = ()
    cycles: tuple[float, ...] = ()  # season lengths that the calendar does not give
    bends: bool = False  # whether the drivers' effects may
    natural: bool = True  # whether the calendar's own seasons are in
    is_lean: bool = False  # whether its table's seasons and holidays stand in for its fine ones


def place_choice(country: Any, subdivision: Any = None) -> PlaceChoice:
    """From a caller's `country` and `subdivision`."""
    if country is None or country is False:
        if subdivision:
            raise SpecError(f"The region {subdivision!r} has no country. Give that too.")
        return country
    return place_of(country, subdivision)


def choose_terms(
    series: TimeSeries,
    grid: Grid,
    transformed: np.ndarray,
    closed: np.ndarray,
    place: PlaceChoice,
    more: tuple[float, ...],
    is_lean: bool = False,
) -> Terms:
    """`closed` marks the points of closures. `more` are season lengths beyond the series' own."""
    lengths = [round(length) for _, length in series.frequency.cycles]
    natural = grid.is_dated and series.period in lengths
    cycles = [] if natural or series.period == 1 else [float(series.period)]
    cycles += [length for length in more if round(length) not in lengths]
    terms = Terms(
        place if place and grid.is_dated else None,
        cycles=tuple(cycles),
        bends=grid.past_rows >= FEWEST_TO_BEND and 0 < series.drivers.shape[1] <= MOST_BENT,
        natural=natural,
        is_lean=is_lean,
    )
    if terms.is_lean:
        return terms
    table = grid.gather(transformed)
    if grid.is_daily:
        return _with_days(terms, grid, table, closed, place, _flagged(series, grid))
    if 1 < series.period <= LONGEST_OWN_SEASON and series.count >= 4 * series.period:
        terms = replace(
            terms, changes=recurrence.season_changes(table[0], _positions(series.period, grid))
        )
    if not grid.is_dated or series.frequency.days > 100 or place is False:
        return terms
    # A feast's effect shows only once it has moved, and one move could be any other event.
    years = len(series) / series.year
    likely = listed_feasts(place, *years_of(grid.starts)) if place else FEASTS[:1]
    # Eid stays in one quarter for eight years, and so would pass for any change in the season.
    is_telling = years >= 3 and series.frequency.days < 60
    return replace(terms, feasts=() if years < 1.2 else FEASTS if is_telling else likely)


def _with_days(
    terms: Terms,
    grid: Grid,
    table: np.ndarray,
    closed: np.ndarray,
    place: PlaceChoice,
    is_known: np.ndarray,
) -> Terms:
    days = grid.starts
    if place is None:
        found = with_closed_days(
            surprises(np.where(is_known, np.nan, table), days), days[np.unique(grid.row[closed])]
        )
        terms = replace(terms, place=detect_place(found))
    holidays = _holidays(terms.place, grid)
    # Until the level is seen to come back in January, the holidays cannot be told from it.
    has_year_end = place is not False and is_between(days[30:], (1, 15), (1, 15)).any()
    is_known |= is_between(days, YEAR_END[0], YEAR_END[-1]) & has_year_end
    if holidays:
        is_known |= np.isin(days, np.concatenate([holidays.days_off, *holidays.named.values()]))
    means = _row_means(table)
    return replace(
        terms,
        feasts=listed_feasts(terms.place, *years_of(days)) if terms.place else (),
        has_year_end=bool(has_year_end),
        recurrences=recurrence.recurrences(means, is_known, days, _working_days(holidays)),
        changes=recurrence.season_changes(np.where(is_known, np.nan, means), weekdays(days)),
    )


def _flagged(series: TimeSeries, grid: Grid) -> np.ndarray:
    """The rows of the user's events and promotions, which need no other explanation."""
    found = np.zeros(grid.rows, bool)
    for _, values in series.drivers.items():
        if is_flag(values.to_numpy()) and (is_on := values.to_numpy() > values.min()).mean() < 0.2:
            found[grid.row[is_on]] = True
    return found


def _row_means(table: np.ndarray) -> np.ndarray:
    """Of the slots' departures from their own means, so that a missing slot does not show."""
    seen = ~np.isnan(table)
    usual = np.nansum(table, axis=1, keepdims=True) / np.maximum(seen.sum(1, keepdims=True), 1)
    counts = seen.sum(axis=0)
    return np.nansum(table - usual, axis=0) / np.where(counts, counts, np.nan)


def _positions(period: int, grid: Grid) -> np.ndarray:
    return weekdays(grid.starts) if grid.is_daily else grid.row % period


def _working_days(holidays: Holidays | None) -> np.busdaycalendar:
    if holidays is None:
        return np.busdaycalendar()
    return np.busdaycalendar([day not in holidays.weekend for day in range(7)], holidays.days_off)


def design_of(
    terms: Terms, series: TimeSeries, shared: Shared | None, future: pd.DataFrame = NO_DRIVERS
) -> Design:
    """The same columns whatever the horizon. `future` has the drivers' rows ahead."""
    grid = grid_of(series, len(future))
    blocks = [trend_block(grid)]
    for name in series.drivers:
        values = np.concatenate([series.drivers[name], future.get(name, [])])
        prior = shared.drivers.get(name) if shared else None
        blocks += driver_blocks(name, values, ~np.isnan(series.array), grid, terms.bends, prior)
    if shared:
        blocks += shared.blocks(series.index[0], grid.rows)
    blocks += _calendar_blocks(terms, grid, series.period, series.frequency.days)
    return Design.of(blocks, grid.slots)


@lru_cache(8)
def _calendar_blocks(terms: Terms, grid: Grid, period: int, days: float) -> list[Block]:
    """Those that follow from the times alone, which are that many `days` apart."""
    blocks: list[Block] = []
    for length in terms.cycles:
        if grid.past > length and grid.slots == 1:
            blocks += cycle_blocks(SEASON, grid.row, length)
    if terms.changes:
        blocks.append(recurrence.season_change_block(terms.changes, _positions(period, grid)))
    if not grid.is_dated:
        return blocks
    place = None if terms.is_lean else terms.place
    if grid.is_daily:
        blocks += _day_blocks(terms, grid, grid.starts, _holidays(place, grid))
    else:
        blocks += _span_blocks(terms, days, grid, _holidays(place, grid))
    listed = listed_feasts(place, *years_of(_past_days(grid))) if place else ()
    for name in terms.feasts:
        columns = feast_columns(name, grid.starts, grid.ends)
        if terms.natural and not grid.is_daily:
            columns = less_usual(columns, grid.past, period)
        log_odds = LIKELY if name in listed else UNLIKELY
        blocks.append(Block(name, columns, 1.0, sparse=True, log_odds=log_odds))
    return blocks


def _past_days(grid: Grid) -> np.ndarray:
    return grid.starts[: grid.past_rows]


def _holidays(place: Place | None, grid: Grid) -> Holidays | None:
    """Only those of the past have an effect of their own, so that the columns stay the same."""
    if place is None:
        return None
    found = holidays_of(place, *years_of(grid.starts))
    past = holidays_of(place, *years_of(_past_days(grid))).named
    return found._replace(named={name: found.named.get(name, past[name]) for name in past})


def _day_blocks(
    terms: Terms, grid: Grid, days: np.ndarray, holidays: Holidays | None
) -> Iterator[Block]:
    span, fine = (days[grid.past_rows - 1] - days[0]).astype(int), grid.slots == 1
    if terms.natural and span >= 7:
        yield week_block(days, holidays)
    if terms.natural and span > YEAR_DAYS + 14:
        years = year_blocks(days, holidays.weekend if holidays else (5, 6), fine)
        yield from islice(years, 1 if terms.is_lean else None)
    if terms.is_lean:
        return
    if span > 90:
        yield month_day_block(days, fine)
    if holidays:
        yield from holiday_day_blocks(days, holidays, fine)
    if terms.has_year_end:
        yield year_end_block(days, holidays)
    yield from recurrence.recurrence_blocks(terms.recurrences, days, _working_days(holidays))


def _span_blocks(
    terms: Terms, days: float, grid: Grid, holidays: Holidays | None
) -> Iterator[Block]:
    year = YEAR_DAYS / days
    if terms.natural and grid.past > round(year):
        # Counted from the last point, so that the latest years fall in step with it.
        seasons = cycle_blocks(YEAR, grid.row - grid.past + 1, year)
        yield from islice(seasons, 1 if terms.is_lean else None)
    if terms.is_lean:
        return
    if days == 7:
        yield month_wave_block(grid.starts)
        if holidays:
            yield from holiday_week_block(grid.starts, grid.ends, holidays)
    if 30 < days < 100 and grid.past > 3 * year:
        yield trading_day_block(grid.starts, grid.ends)
