"""Recovering the time zone of times that were stored with UTC offsets, or in UTC."""

import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from lagwise.core.calendars import DAY, HOUR, MINUTE, Ints, starts_months

# One zone for each common pattern of clock changes. Others that share a pattern need none.
_CHANGING = (
    *("Europe/" + city for city in ("Berlin", "London", "Athens")),
    *("America/" + city for city in ("New_York", "Chicago", "Denver", "Los_Angeles", "Halifax")),
    *("America/" + city for city in ("Anchorage", "Mexico_City", "Santiago", "Sao_Paulo")),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland", "Asia/Jerusalem"),
)


def local_times(instants: Ints, zone: datetime.tzinfo) -> Ints:
    """What the zone's clocks showed."""
    return (
        pd.DatetimeIndex(instants.astype("M8[us]"), tz="UTC")
        .tz_convert(zone)
        .tz_localize(None)
        .asi8
    )


def fixed_zone(offset: int) -> datetime.tzinfo:
    return datetime.timezone(datetime.timedelta(microseconds=int(offset)))


def zone_showing(instants: Ints, local: Ints) -> datetime.tzinfo | None:
    """A zone whose clocks showed these times at these instants, with its changes still to come."""
    zones = map(ZoneInfo, _CHANGING)
    return next((z for z in zones if np.array_equal(local_times(instants, z), local)), None)


def midnight_zone(instants: Ints) -> datetime.tzinfo | None:
    """The zone east of Greenwich in which these are all dates, if they show that they are.

    They do if they follow its clock changes, or all fall on the eve of a month.
    """
    midnights = -(-instants // DAY) * DAY
    offsets = np.unique(midnights - instants)
    if len(instants) < 3 or offsets[-1] > 14 * HOUR or (offsets % (15 * MINUTE)).any():
        return None
    if len(offsets) > 1:
        return zone_showing(instants, midnights) if np.ptp(offsets) == HOUR else None
    return fixed_zone(offsets[0]) if offsets[0] and starts_months(midnights) else None
