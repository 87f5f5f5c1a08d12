"""Times with UTC offsets, on a clock that a calendar can count by."""

import datetime
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, sorted_unique
from lagwise.core.frequency import frequency_named
from lagwise.core.zones import fixed_zone, local_times, midnight_zone, zone_showing
from lagwise.io.dates.cells import NO_OFFSET
from lagwise.io.decisions import Stage
from lagwise.io.series.observations import Observations


class SteadyClock(NamedTuple):
    """Times of a zone, counted at one of its UTC offsets so that none is skipped or repeated."""

    zone: datetime.tzinfo
    offset: int

    def in_zone(self, index: pd.DatetimeIndex) -> pd.DatetimeIndex:
        start = index[0].tz_localize(fixed_zone(self.offset)).tz_convert(self.zone)
        return pd.date_range(start, periods=len(index), freq=index.freq, unit="us")


def in_one_zone(
    found: Observations, zone: datetime.tzinfo | None, frequency: str | None
) -> Stage[tuple[Observations, SteadyClock | None]]:
    """Days and longer periods follow the local clock. Shorter ones need a steady one.

    `zone` is the one that the table names, if it does.
    """
    written = found.reading.offsets[found.rows]
    if not (has_offset := written != NO_OFFSET).any():
        return found, None
    offsets = written[has_offset]
    local = found.times[has_offset]
    if not offsets.any() and (home := midnight_zone(sorted_unique(found.times))):
        yield f"The times are midnights of {home}, stored in UTC; they were given its dates."
        return replace(found, times=local_times(found.times, home)), None
    steps = np.diff(found.moments) if len(found.moments) > 1 else DAY
    step = frequency_named(frequency).days * DAY if frequency else np.median(steps)
    if step > 0.8 * DAY or not (zone or np.ptp(offsets)):
        if offsets.any():
            yield "The times are local clock times; their UTC offset was dropped."
        return found, None
    latest = int(offsets[local.argmax()])
    if not zone:
        zone = zone_showing(local - offsets, local) or fixed_zone(latest)
        yield f"The UTC offset changes within the file, so the times are given in {zone}."
    steady = found.times + latest - np.where(has_offset, written, latest)
    return replace(found, times=steady), SteadyClock(zone, latest)
