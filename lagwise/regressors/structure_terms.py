"""Which terms the structural model of a series has, and their columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from lagwise.core.timeseries import TimeSeries
from lagwise.errors import SpecError
from lagwise.regressors import blocks
from lagwise.regressors.grid import Grid, years_of
from lagwise.regressors.holiday_dates import (
    FEASTS,
    Holidays,
    Place,
    holidays_of,
    listed_feasts,
    place_of,
)
from lagwise.regressors.screening import (
    DATE_KEYS,
    YEAR_END,
    detect_place,
    month_and_day,
    recurring_dates,
    surprises,
    with_closed_days,
)
from lagwise.stats.level_regression import Block

TRADING_DAYS, DRIVER = "Trading days", "driver: "
MOST_BENT = 6  # drivers; with more, each has a straight effect
FEWEST_TO_BEND = 60  # rows

PlaceChoice = Place | Literal[False] | None  # None: as the series shows; False: no holidays


@dataclass(frozen=True)
class Terms:
    """What the model holds besides the drivers."""

    place: Place | None = None
    optional: tuple[str, ...] = ()  # feasts that move, and trading days
    dates: tuple[int, ...] = ()  # codes of dates that stand out every year
    cycles: tuple[float, ...] = ()  # season lengths that the calendar does not give
    bends: bool = False  # whether the drivers' effects may
    natural: bool = True  # whether the calendar's own seasons are in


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
) -> Terms:
    """`more` are season lengths beyond the series' own."""
    lengths = [round(length) for _, length in series.frequency.cycles]
    natural = grid.is_dated and series.period in lengths
    cycles = [] if natural or series.period == 1 else [float(series.period)]
    cycles += [length for length in more if round(length) not in lengths]
    terms = Terms(place if place and grid.is_dated else None, cycles=tuple(cycles), natural=natural)
    if grid.past_rows >= FEWEST_TO_BEND and 0 < series.drivers.shape[1] <= MOST_BENT:
        terms = replace(terms, bends=True)
    if not grid.is_dated or series.frequency.days > 100:
        return terms
    years = (grid.starts[-1] - grid.starts[0]).astype(int) / blocks.YEAR_DAYS
    if not grid.is_daily:
        # A feast's effect shows only once it has moved, and one move could be any other event.
        likely = listed_feasts(place, *years_of(grid.starts)) if place else FEASTS[:1]
        feasts = () if place is False or years < 1.2 else likely if years < 3 else FEASTS
        is_months = series.frequency.days > 30 and years > 3
        return replace(terms, optional=(*feasts, *([TRADING_DAYS] if is_months else [])))
    found = surprises(grid.gather(transformed), grid.starts)
    if place is None:
        closed_days = grid.starts[np.unique(grid.row[closed])]
        terms = replace(terms, place=detect_place(with_closed_days(found, closed_days)))
    holidays = holidays_of(terms.place, *years_of(grid.starts)) if terms.place else None
    listed = listed_feasts(terms.place, *years_of(grid.starts)) if terms.place else ()
    dates = recurring_dates(found, holidays.days_off if holidays else grid.starts[:0])
    # Until the level is seen to come back in January, the holidays cannot be told from it.
    has_year_end = place is not False and 115 in month_and_day(grid.starts[30:])
    dates = tuple(dict.fromkeys([*(YEAR_END if has_year_end else ()), *dates]))
    return replace(terms, optional=listed, dates=dates)


def blocks_of(
    terms: Terms, series: TimeSeries, grid: Grid, drivers: dict[str, np.ndarray]
) -> Iterator[Block]:
    """The same columns whatever the horizon."""
    yield blocks.trend_block(grid)
    for name, values in drivers.items():
        yield from blocks.driver_blocks(DRIVER + name, values, grid, terms.bends)
    for length in terms.cycles:
        if len(series) > length and grid.slots == 1:
            yield from blocks.cycle_blocks(blocks.SEASON, grid.row, length)
    if not grid.is_dated:
        return
    holidays = _holidays(terms.place, grid) if terms.place else None
    if grid.is_daily:
        yield from _day_blocks(terms, grid, grid.starts, holidays)
    elif series.frequency.days < 100:
        yield from _span_blocks(terms, series, grid, holidays)
    elif terms.natural and len(series) > series.period:
        yield from blocks.cycle_blocks(blocks.YEAR, grid.row, series.period)
    for name in terms.optional:
        if name == TRADING_DAYS:
            yield blocks.trading_day_block(grid.starts, grid.ends)._replace(component=name)
            continue
        columns = blocks.feast_columns(name, grid.starts, grid.ends)
        if terms.natural and not grid.is_daily:
            columns = _less_usual(columns, grid.past, series.period)
        yield Block(name, columns, 1.0, sparse=True)


def _less_usual(columns: np.ndarray, past: int, period: int) -> np.ndarray:
    """Less their past mean at each position, as only a feast's moves tell it from the season."""
    positions = np.eye(period)[np.arange(len(columns)) % period]
    counts = np.maximum(positions[:past].sum(axis=0), 1)[:, None]
    return columns - positions @ (positions[:past].T @ columns[:past] / counts)


def _holidays(place: Place, grid: Grid) -> Holidays:
    """Only those of the past have an effect of their own, so that the columns stay the same."""
    found = holidays_of(place, *years_of(grid.starts))
    past = holidays_of(place, *years_of(grid.starts[: grid.past_rows])).named
    return found._replace(named={name: found.named.get(name, past[name]) for name in past})


def _day_blocks(
    terms: Terms, grid: Grid, days: np.ndarray, holidays: Holidays | None
) -> Iterator[Block]:
    span, fine = (days[grid.past_rows - 1] - days[0]).astype(int), grid.slots == 1
    if terms.natural and span >= 7:
        yield blocks.week_block(days)
    if terms.natural and span > blocks.YEAR_DAYS + 14:
        yield from blocks.year_blocks(days, holidays.weekend if holidays else (5, 6), fine)
    if span > 90:
        yield blocks.month_day_block(days, fine)
    if holidays:
        yield from blocks.holiday_day_blocks(days, holidays, fine)
    if terms.dates:
        flags = sum(key(days)[:, None] == np.array(terms.dates) for key in DATE_KEYS)
        yield blocks.date_block(days, np.asarray(flags), holidays)


def _span_blocks(
    terms: Terms, series: TimeSeries, grid: Grid, holidays: Holidays | None
) -> Iterator[Block]:
    per_year = blocks.YEAR_DAYS / series.frequency.days
    if terms.natural and len(series) > round(per_year):
        # Counted from the last point, so that the latest years fall in step with it.
        yield from blocks.cycle_blocks(blocks.YEAR, grid.row - len(series) + 1, per_year)
    if series.frequency.days == 7:
        yield blocks.month_wave_block(grid.starts)
        if holidays:
            yield from blocks.holiday_week_block(grid.starts, grid.ends, holidays)
