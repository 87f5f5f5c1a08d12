"""The calendars that a series can be on."""

import re
from dataclasses import dataclass
from typing import Any

from lagwise.errors import ReadError, SpecError


@dataclass(frozen=True)
class Frequency:
    name: str
    unit: str  # one step, as a noun
    period: int  # the usual season length
    days: float  # the mean length of one step
    cycles: tuple[tuple[str, float], ...] = ()  # natural seasons and their lengths in steps


def _within_day(name: str, unit: str, per_day: int) -> Frequency:
    cycles = (("day", per_day), ("week", 7 * per_day), ("year", 365.25 * per_day))
    return Frequency(name, unit, per_day, 1 / per_day, cycles)


UNDATED = Frequency("none", "step", 1, 0.0)

FREQUENCIES = {
    frequency.name: frequency
    for frequency in (
        _within_day("15min", "quarter-hour", 96),
        _within_day("30min", "half-hour", 48),
        _within_day("hourly", "hour", 24),
        Frequency("daily", "day", 7, 1.0, (("week", 7), ("year", 365.25))),
        Frequency("business-daily", "business day", 5, 1.4, (("week", 5), ("year", 260.89))),
        Frequency("weekly", "week", 52, 7.0, (("year", 52.18),)),
        Frequency("half-monthly", "half-month", 24, 365.25 / 24, (("year", 24),)),
        Frequency("monthly", "month", 12, 365.25 / 12, (("year", 12),)),
        Frequency("quarterly", "quarter", 4, 365.25 / 4, (("year", 4),)),
        Frequency("half-yearly", "half-year", 2, 365.25 / 2, (("year", 2),)),
        Frequency("yearly", "year", 1, 365.25),
        UNDATED,
    )
}

_STEP_NAME = re.compile(r"([1-9]\d{0,5})(s|min|-hourly|-daily|-weekly|-monthly|-yearly)")
_STEP_UNITS = {
    "s": ("second", 1 / 86_400),
    "min": ("minute", 1 / 1_440),
    "-hourly": ("hour", 1 / 24),
    "-daily": ("day", 1.0),
    "-weekly": ("week", 7.0),
    "-monthly": ("month", 365.25 / 12),
    "-yearly": ("year", 365.25),
}
_CYCLE_DAYS = (("minute", 1 / 1_440), ("hour", 1 / 24), ("day", 1), ("week", 7), ("year", 365.25))
_LONGEST_USUAL_SEASON = 288  # a day of five-minute steps


def frequency_named(name: str) -> Frequency:
    """One of FREQUENCIES, or any other even spacing: "10s", "5min", "2-hourly", "2-weekly"."""
    if name in FREQUENCIES:
        return FREQUENCIES[name]
    match = _STEP_NAME.fullmatch(name)
    if not match:
        raise ReadError(
            f"There is no frequency called {name!r}. Use one of {', '.join(FREQUENCIES)}, "
            "or a multiple such as 5min, 2-hourly or 2-weekly."
        )
    count = int(match[1])
    noun, unit_days = _STEP_UNITS[match[2]]
    days = count * unit_days
    lengths = ((cycle, round(cycle_days / days, 2)) for cycle, cycle_days in _CYCLE_DAYS)
    cycles = [(cycle, steps) for cycle, steps in lengths if steps >= 2]
    # The hour or minute is the usual season only where a day has too many steps to model.
    while len(cycles) > 3 and cycles[1][1] <= _LONGEST_USUAL_SEASON:
        del cycles[0]
    period = round(cycles[0][1]) if cycles else 1
    unit = noun if count == 1 else f"{count}-{noun} step"
    return Frequency(name, unit, period, days, tuple(cycles))


_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*([a-z -]*?)s?")


def steps_in(given: Any, frequency: Frequency) -> Any:
    """A span such as "1 week" as the nearest number of steps. A number stays as it is."""
    if not isinstance(given, str):
        return given
    lengths = dict(_STEP_UNITS.values()) | {"quarter": 365.25 / 4} if frequency.days else {}
    steps = {unit: days / frequency.days for unit, days in lengths.items()}
    if frequency.name == "business-daily":
        steps["day"] = 1
    steps |= dict.fromkeys(("", "step", frequency.unit), 1)
    match = _SPAN.fullmatch(given.strip().lower())
    count = float(match[1]) * steps.get(match[2], 0) if match else 0.0
    if match and count > 0.99 and (match[2] or count.is_integer()):
        return round(count)
    span = f", or a span of at least one {frequency.unit} such as 2 years" if lengths else ""
    raise SpecError(f"{given!r} is no horizon or span. Give a whole number of steps from 1{span}.")
