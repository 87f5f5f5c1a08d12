"""Settling a table's time: which column, in which date order, and which of its rows."""

import re

import numpy as np

from lagwise.core.calendars import DAY, month_numbers
from lagwise.errors import ReadError
from lagwise.io.choices import ALL_ORDERS, CENTURIES, ReadChoices
from lagwise.io.dates.candidates import (
    possible_sources,
    series_starts,
    source_for,
    time_sources,
)
from lagwise.io.dates.cells import NO_OFFSET, Grain
from lagwise.io.dates.columns import Times, likeliest, read_times
from lagwise.io.dates.sources import TimeSource
from lagwise.io.decisions import Decision, Stage, decided, question
from lagwise.io.numbers.cells import is_number, to_number
from lagwise.io.preview import CellsInUse
from lagwise.io.tables.table import CellTable, Column, kept_with_table
from lagwise.io.wording import quoted, quoted_list


def choose_time(table: CellTable, choices: ReadChoices) -> Stage[TimeSource | None]:
    sources = {each.label: each for each in possible_sources(table)}
    examples = {label: source.column.example() for label, source in sources.items()}
    yield (decision := Decision("time", None, {**examples, None: ""}, is_open=True))
    chosen = None
    if choices.no_dates:
        pass
    elif choices.time is not None:
        chosen = sources.get(str(choices.time)) or source_for(table, table.column(choices.time))
    elif likely := time_sources(table):
        chosen = likely[0]
        if others := [each.label for each in likely[1:]]:
            yield f"The time was taken from {quoted(chosen.label)}, not {quoted_list(others)}."
    else:
        # Dates in an unknown form must not pass for no dates: their rows may be in any order.
        for column in filter(_looks_like_time, table.columns):
            raise question(
                f"{quoted(column.label)} looks like the time, but its cells ({column.example()}) "
                "are not dates that can be read. Write them as 2024-03-31, or do without dates.",
                decision.options(choices),
            )
    if chosen:
        examples[chosen.label] = chosen.column.example()
        yield from (CellsInUse(table.sheet, table, chosen.parts), chosen.note)
    yield Decision("time", chosen and chosen.label, {**examples, None: ""})
    return chosen


@kept_with_table
def numbered_periods(table: CellTable) -> tuple[TimeSource, Times] | None:
    """In a table without dates, a column that numbers the periods. Each number counts as a day."""
    for column in () if time_sources(table) else table.columns:
        if column.unit and all(re.fullmatch("[0-9]{1,6}", t) for t in column.texts):
            days = column.texts.astype(np.int64)[column.codes] * DAY
            ones = np.ones_like(table.rows)
            return TimeSource((column,)), Times((), days, ones * NO_OFFSET, ones, years_known=False)
    return None


def choose_times(table: CellTable, source: TimeSource, choices: ReadChoices) -> Stage[Times]:
    """The time of each row, under the chosen or the evident date order."""
    readings, best = _readings(table, source, choices.century)
    if order := choices.date_order:
        best = [reading for reading in readings if order in reading.orders] or best
    if not best:
        raise ReadError(
            f"{quoted(source.label)} holds no dates ({source.column.example()}). Choose another "
            "time column, or write the dates as 2024-03-31."
        )
    times = best[0]
    rivals = (r for r in readings if r is times or 2 * r.count > times.count)
    if len(examples := {r.orders[0]: r.example() for r in rivals}) > 1:
        yield decided("date_order", times.orders[0] if len(best) == 1 else None, examples)
    if len(best) > 1:
        options = decided("date_order", None, {r.orders[0]: r.example() for r in best}).options
        problem = f"The dates ({source.column.example()}) can be read in more than one order."
        raise question(problem, options(choices))
    if order is None:
        _refuse_mixed_orders(table, source.column, times, readings)
    yield from _assumptions(source.column, times)
    return times


@kept_with_table
def _readings(
    table: CellTable, source: TimeSource, century: int | None
) -> tuple[list[Times], list[Times]]:
    readings = read_times(source.column, century)
    if yearless := [each for each in readings if not each.years_known]:
        falls = np.diff(month_numbers(likeliest(yearless)[0].local) // 12) != 0
        starts = series_starts(table, source.parts[-1], falls)
        readings = read_times(source.column, century, starts) if starts else readings
    return readings, likeliest(readings)


def _looks_like_time(column: Column) -> bool:
    texts = [text for text in column.sample if not is_number(text)]
    if 2 * len(texts) <= len(column.sample):
        return bool(column.unit) and not _counts_periods(column)
    looks_dated = 2 * sum(bool(re.search(r"\d{4}|\d[-/:]\d", t)) for t in texts) > len(texts)
    return looks_dated or column.names_time


def _counts_periods(column: Column) -> bool:
    """Whether the numbers climb evenly, starting over or not: 1, 2, …, 12, 1, 2."""
    steps = np.diff([to_number(text, ".") for text in column.cells[:500]]).round(6)
    rises = steps[steps > 0]
    return len(set(rises)) == 1 and 2 * len(rises) >= len(steps)


def _refuse_mixed_orders(
    table: CellTable, column: Column, times: Times, readings: list[Times]
) -> None:
    for other in readings:
        only_there = np.flatnonzero(other.readable & ~times.readable & (other.grains == Grain.DAY))
        if other.years_known and len(only_there) > max(1, 0.02 * len(times.local)):
            raise ReadError(
                f"The dates mix two orders: most are {times.orders[0]}, but not "
                f"{table.cited(column, only_there)}. Write them all in one way."
            )


def _assumptions(column: Column, times: Times) -> Stage[None]:
    row = int(np.argmax(times.readable))
    cell = column.at(row)
    time = times.text(times.local[row])
    is_in_doubt = len(times.orders) < len(ALL_ORDERS)
    if (is_in_doubt or (times.years_known and time[2:4] not in cell)) and not time.startswith(cell):
        if is_in_doubt and times.grains[row] == Grain.DAY:
            time += f" ({times.orders[0].replace('-', ' ')})"
        yield f"Read {quoted(cell)} as {time}, and the other dates likewise."
    if not times.years_known:
        yield "The file does not say which years these are, so the periods are numbered."
    elif times.century is not None:
        yield f"The years have no century; the first was put in the {times.century}s."
    if times.century is not None:
        yield decided("century", times.century if times.years_known else None, CENTURIES)
