"""The calendars that a series can be on."""

from dataclasses import dataclass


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
        Frequency("monthly", "month", 12, 365.25 / 12, (("year", 12),)),
        Frequency("quarterly", "quarter", 4, 365.25 / 4, (("year", 4),)),
        Frequency("half-yearly", "half-year", 2, 365.25 / 2, (("year", 2),)),
        Frequency("yearly", "year", 1, 365.25),
        UNDATED,
    )
}
