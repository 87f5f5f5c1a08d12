"""Settling a table's time: which column, in which date order, and which of its rows."""

import re

import numpy as np

from lagwise.core.calendars import DAY, Ints, Mask, month_numbers
from lagwise.core.wording import counted
from lagwise.errors import ReadError
from lagwise.io.choices import CENTURIES, DATE_ORDERS
from lagwise.io.dates.candidates import TimeSource, source_for, time_sources
from lagwise.io.dates.cells import Grain
from lagwise.io.dates.columns import Times, likeliest, read_times
from lagwise.io.numbers.cells import is_number, to_number
from lagwise.io.results import Control
from lagwise.io.tables.table import Column, Table, remembered
from lagwise.io.trail import Trail
from lagwise.io.wording import quoted, quoted_list
from lagwise.io.words import mentions_time, unit_named

_GRAIN_FREQUENCIES = {
    Grain.DAY: "daily",
    Grain.WEEK: "weekly",
    Grain.MONTH: "monthly",
    Grain.QUARTER: "quarterly",
    Grain.HALF: "half-yearly",
    Grain.YEAR: "yearly",
}
_NO_DATES = "No dates: use the order of the rows"


def choose_time(table: Table, trail: Trail) -> TimeSource | None:
    choices, sources = trail.choices, time_sources(table)
    _offer_sources(sources, None, trail)
    if choices.no_dates:
        chosen = None
    elif choices.time is not None:
        chosen = source_for(table, table.column(choices.time))
    elif sources:
        chosen = sources[0]
        if others := [source.label for source in sources[1:]]:
            trail.note(
                f"The time was taken from {quoted(chosen.label)}, not {quoted_list(others)}."
            )
    else:
        _refuse_unreadable_time(table, trail)
        chosen = None
    _offer_sources(sources, chosen, trail, settled=True)
    if chosen:
        trail.time_columns = chosen.parts
        trail.notes.extend([chosen.note] if chosen.note else [])
    return chosen


def choose_times(table: Table, source: TimeSource, trail: Trail) -> Times:
    """The time of each row, under the chosen or the evident date order."""
    readings, best = _readings(table, source.parts, trail.choices.century)
    if order := trail.choices.date_order:
        best = [reading for reading in readings if order in reading.orders] or best
    if not best:
        raise ReadError(
            f"{quoted(source.label)} holds no dates ({source.column.example()}). Choose another "
            "time column, or write the dates as 2024-03-31."
        )
    times = best[0]
    rivals = {
        r.orders[0]: r
        for r in readings
        if r is times or 2 * r.readable.sum() > times.readable.sum()
    }
    control = trail.offer(
        "date_order",
        "Date order",
        {order: DATE_ORDERS[order] for order in rivals},
        times.orders[0] if len(best) == 1 else None,
        {order: reading.example() for order, reading in rivals.items()},
    )
    if len(best) > 1:
        options = (o for o in control.options if rivals[str(o.choices.date_order)] in best)
        problem = f"The dates ({source.column.example()}) can be read in more than one order."
        raise trail.question(problem, tuple(options))
    if len(rivals) == 1:
        del trail.controls[control.key]
    if order is None:
        _refuse_mixed_orders(table, source.column, times, readings)
    _note_assumptions(source.column, times, trail)
    return times


def dated_rows(
    table: Table, source: TimeSource, times: Times, rows: Ints, observed: Mask, trail: Trail
) -> Mask:
    """Which of the rows have a time, of the one grain that is wanted."""
    unreadable = rows[~times.readable[rows]]
    if len(unreadable):
        trail.note(
            f"Left out {counted(len(unreadable), 'row')} without a readable time: "
            f"{table.cited(source.column, unreadable)}."
        )
    grains = _merged_grains(times.grains[rows], times.local[rows])
    found, counts = np.unique(grains[observed & (grains != Grain.NONE)], return_counts=True)
    if len(found) < 2:
        return np.isin(grains, found)
    wanted = _choose_grain({Grain(g): int(n) for g, n in zip(found, counts, strict=True)}, trail)
    others = rows[(grains != wanted) & (grains != Grain.NONE)]
    trail.note(
        f"Used the {_GRAIN_FREQUENCIES[wanted]} rows and left out {counted(len(others), 'row')} "
        f"for other periods: {table.cited(source.column, others)}."
    )
    return grains == wanted


@remembered
def _readings(
    table: Table, parts: tuple[Column, ...], century: int | None
) -> tuple[list[Times], list[Times]]:
    readings = read_times(source_for(table, parts[0]).column, century)
    return readings, likeliest(readings) if readings else []


def _offer_sources(
    sources: list[TimeSource], chosen: TimeSource | None, trail: Trail, settled: bool = False
) -> None:
    shown = [*sources, *([chosen] if chosen and chosen not in sources else [])]
    options = [
        trail.option(
            s.label, s.column.example(), time=s.parts[0].label, no_dates=None, date_order=None
        )
        for s in shown
    ]
    options.append(trail.option(_NO_DATES, time=None, no_dates=True))
    selected = (shown.index(chosen) if chosen else len(shown)) if settled else None
    trail.add(Control("time", "Time column", tuple(options), selected, primary=True))


def _refuse_unreadable_time(table: Table, trail: Trail) -> None:
    """Dates in an unknown form must not pass for no dates: their rows may be in any order."""
    for column in filter(_looks_like_time, table.columns):
        raise trail.question(
            f"{quoted(column.label)} looks like the time, but its cells ({column.example()}) "
            "are not dates that can be read. Write them as 2024-03-31, or do without dates.",
            trail.controls["time"].options,
        )


def _looks_like_time(column: Column) -> bool:
    texts = [text for text in column.sample if not is_number(text)]
    if 2 * len(texts) <= len(column.sample):
        return unit_named(column.label) is not None and not _counts_periods(column)
    looks_dated = 2 * sum(bool(re.search(r"\d{4}|\d[-/:]\d", t)) for t in texts) > len(texts)
    return looks_dated or mentions_time(column.label)


def _counts_periods(column: Column) -> bool:
    """Whether the numbers climb evenly, starting over or not: 1, 2, …, 12, 1, 2."""
    steps = np.diff([to_number(text, ".") for text in column.cells[:500]]).round(6)
    rises = steps[steps > 0]
    return len(set(rises)) == 1 and 2 * len(rises) >= len(steps)


def _refuse_mixed_orders(table: Table, column: Column, times: Times, readings: list[Times]) -> None:
    for other in readings:
        only_there = np.flatnonzero(other.readable & ~times.readable & (other.grains == Grain.DAY))
        if other.years_known and len(only_there) > max(1, 0.02 * len(times.local)):
            raise ReadError(
                f"The dates mix two orders: most are {DATE_ORDERS[times.orders[0]].lower()}, but "
                "not "
                f"{table.cited(column, only_there)}. Write them all in one way."
            )


def _note_assumptions(column: Column, times: Times, trail: Trail) -> None:
    row = int(np.argmax(times.readable))
    cell, time = column.texts[column.codes[row]], times.text(times.local[row])
    if len(times.orders) < len(DATE_ORDERS) and not time.startswith(cell):
        names_day = times.grains[row] == Grain.DAY
        order = f" ({DATE_ORDERS[times.orders[0]].lower()})" if names_day else ""
        trail.note(f"Read {quoted(cell)} as {time}{order}, and the other dates likewise.")
    if not times.years_known:
        trail.note("The file does not say which years these are, so the periods are numbered.")
    elif times.century is not None:
        trail.note(f"The years have no century; the first was put in the {times.century}s.")
    if times.century is not None:
        current = times.century if times.years_known else None
        trail.offer("century", "Century of the first year", CENTURIES, current)


def _merged_grains(grains: Ints, local: Ints) -> Ints:
    """ "2020-03" among dates such as "2020-04-01" is another spelling, not another grain."""
    days = local[grains == Grain.DAY] // DAY * DAY
    if len(days) and np.all(month_numbers(days) != month_numbers(days - DAY)):
        return np.where(grains == Grain.DAY, Grain.MONTH, grains)
    return grains


def _choose_grain(counts: dict[Grain, int], trail: Trail) -> Grain:
    blocks = {_GRAIN_FREQUENCIES[grain]: grain for grain, count in counts.items() if count >= 3}
    if len(blocks) < 2:
        return max(counts, key=counts.__getitem__)
    if trail.choices.frequency:
        return blocks.get(trail.choices.frequency, min(blocks.values()))
    examples = {name: counted(counts[grain], "row") for name, grain in blocks.items()}
    names = {name: name.capitalize() for name in blocks}
    control = trail.offer("frequency", "Frequency", names, None, examples)
    *finer, coarsest = blocks
    problem = f"The time column stacks {', '.join(finer)} and {coarsest} rows."
    raise trail.question(problem, control.options)
