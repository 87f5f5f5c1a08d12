"""The user's events and level shifts as columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.limits import MAX_HORIZON
from lagwise.core.times import extended, local_days, place, time_key
from lagwise.errors import SpecError
from lagwise.regressors.grid import row_spans
from lagwise.regressors.naming import shock_groups
from lagwise.regressors.spec import Shock


def shock_terms(shocks: Sequence[Shock], index: pd.Index, frequency: Frequency) -> pd.DataFrame:
    """All the dates of one name share a column."""
    columns = {
        name: np.any([covered(shock, index) for shock in group], axis=0)
        for name, group in shock_groups(shocks, frequency).items()
    }
    return pd.DataFrame(columns, index, dtype=float)


def shock_at(
    kind: str, start: Any, end: Any, label: str, index: pd.Index, frequency: Frequency
) -> Shock:
    """A shock on the points that hold two times, which may lie ahead. A date is its whole day."""
    first = _point(start, index, frequency)[0]
    last = _point(end or start, index, frequency)[1]
    return Shock(kind, first, None if last == first or kind == "shift" else last, label)


def event_shocks(
    events: Mapping[Any, Any], index: pd.Index, frequency: Frequency
) -> tuple[Shock, ...]:
    """From names, each with a date or several."""
    if not isinstance(events, Mapping):
        raise SpecError('The events are no mapping. Give them as {"Sale": ["2024-11-29", ...]}.')
    return tuple(
        shock_at("one-off", time, None, str(name), index, frequency)
        for name, times in events.items()
        for time in (times if pd.api.types.is_list_like(times) else [times])
    )


def _point(time: Any, index: pd.Index, frequency: Frequency) -> tuple[str, str]:
    """The keys of the first and last point that a time stands for."""
    if not isinstance(index, pd.DatetimeIndex) or not frequency.days:
        return (time_key(time),) * 2
    try:
        moment = pd.Timestamp(str(time))
    except ValueError:
        moment = pd.NaT
    if moment is pd.NaT:
        raise SpecError(f"{time!r} cannot be read as a date. Write it as 2020-03-15.")
    if frequency.days < 1:
        is_day = moment == moment.normalize() and not (isinstance(time, str) and ":" in time)
        last = moment + pd.Timedelta(days=1 - frequency.days).round("s") if is_day else moment
        return time_key(moment), time_key(last)
    day = np.datetime64(moment.date())
    ahead = (day - local_days(index[-1:])[0]).astype(int) / frequency.days
    index = extended(index, after=int(np.clip(ahead + 3, 0, MAX_HORIZON + 3)))
    starts, ends = row_spans(index, frequency)
    row = ends.searchsorted(day, "right")
    is_inside = row < len(index) and day >= starts[0]
    return (time_key(index[row]) if is_inside else str(day),) * 2


def covered(shock: Shock, index: pd.Index) -> np.ndarray:
    """The points that a shock touches; none or all of them if it lies outside the index."""
    positions = np.arange(len(index))
    last = len(index) if shock.kind == "shift" else place(index, shock.end or shock.start)
    return (positions >= place(index, shock.start)) & (positions <= last)
