"""Calendar effects as plain columns, for a regression that cannot shrink many of them."""

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.times import ONE_DAY
from lagwise.regressors.calendar.blocks import (
    WEEK_BEFORE,
    feast_columns,
    less_usual,
    trading_day_block,
)
from lagwise.regressors.calendar.holidays import Place, feast_dates, holidays_of, listed_feasts
from lagwise.regressors.grid import days_within, row_spans, years_of
from lagwise.regressors.spec import Calendar

LABELS = {
    "country": "holidays",
    "easter": "Easter",
    "month_length": "month length",
    "trading_days": "trading days",
}
HOLIDAY = "holiday: "
SIGHTINGS = 3  # years; the effect of a holiday that is seen in fewer would mostly be noise
MOST_NAMED = 16  # holidays with a column of their own


def calendar_options(frequency: Frequency) -> tuple[str, ...]:
    """The fields of Calendar that apply at this frequency. The others are ignored."""
    if frequency.name in ("monthly", "quarterly"):
        return ("easter", "month_length", "trading_days", "country")
    return ("country",) if 0 < frequency.days < 2 or frequency.name == "weekly" else ()


def column_name(field: str) -> str:
    return f"calendar: {LABELS[field]}"


def calendar_terms(
    calendar: Calendar, index: pd.Index, past: int, frequency: Frequency
) -> pd.DataFrame:
    """The first `past` points of the index are the ones to be fitted."""
    chosen = [field for field in calendar_options(frequency) if getattr(calendar, field)]
    if not chosen or not isinstance(index, pd.DatetimeIndex):
        return pd.DataFrame(index=index)
    starts, ends = row_spans(index, frequency)
    columns = {}
    if frequency.days > 28:
        easter = feast_columns("Easter", starts, ends)[:, [WEEK_BEFORE]]
        every = {
            "easter": less_usual(easter, past, frequency.period)[:, 0],
            "month_length": (ends - starts).astype(int) - frequency.days,
            "trading_days": trading_day_block(starts, ends).columns[:, :5].sum(axis=1),
        }
        columns = {column_name(field): every[field] for field in chosen if field in every}
    if calendar.place:
        named = _holidays(calendar.place, starts[:past], ends[:past], years_of(starts), frequency)
        columns |= {HOLIDAY + x: days_within(days, starts, ends) > 0 for x, days in named.items()}
    table = pd.DataFrame(columns, index, dtype=float)
    return table.loc[:, table.any() & ~table.T.duplicated()]


def _holidays(
    place: Place, starts: np.ndarray, ends: np.ndarray, years: tuple[int, int], frequency: Frequency
) -> dict[str, np.ndarray]:
    """The dates of each column. Those that are seldom seen share one, and so do the eves."""
    if frequency.days > 28:
        feasts = listed_feasts(place, *years_of(starts))
        return {name: feast_dates(name, *years) for name in feasts if name != "Easter"}
    holidays = holidays_of(place, *years)
    seen = {
        name: len(np.unique(starts[days_within(days, starts, ends) > 0].astype("datetime64[Y]")))
        for name, days in holidays.named.items()
    }
    often = sorted((x for x in seen if seen[x] >= SIGHTINGS), key=lambda x: -seen[x])[:MOST_NAMED]
    found = {name: holidays.named[name] for name in often}
    off = holidays.days_off
    step = (7 if frequency.days == 7 else 1) * ONE_DAY
    unit = "week" if frequency.days == 7 else "day"
    return found | {
        "other holidays": np.setdiff1d(off, np.concatenate([off[:0], *found.values()])),
        f"the {unit} before a holiday": np.setdiff1d(off - step, off),
        f"the {unit} after a holiday": np.setdiff1d(off + step, off),
    }
