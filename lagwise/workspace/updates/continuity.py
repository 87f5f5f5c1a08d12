"""Whether a newer file continues the data of an analysis, or holds something else."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.wording import number, stamp
from lagwise.errors import DataError
from lagwise.io import Reading
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.data.snapshot import guess

FEWEST_SHARED = 3  # the latest value or two may have been part-filled, and prove nothing
LEVEL_JUMP = 5  # the factor past which values that share no time are taken for another series
WITNESSES = 5  # the largest series, most of which must look the same in a newer file
AS_NEW = "Load it as a new analysis"


Renamed = dict[Key, Key]  # each old series' key from now on


class Contents(NamedTuple):
    """A file's series, and how the first of them was read, as all the others were."""

    collection: Collection
    reading: Reading

    def of(self, key: Key) -> Reading:
        return replace(self.reading, series=self.collection.series(key))


def in_zone_of(own: Collection, other: Collection) -> Collection:
    """A file without a clock change is read as local clock times, and gets the other's zone."""
    zone = getattr(other.whole, "tz", None)
    rows = own.panel.table
    with suppress(ValueError):  # an hour that the zone has twice, or not at all
        if zone and rows["time"].dtype == "datetime64[us]":
            return Collection(
                replace(own.panel, table=rows.assign(time=rows["time"].dt.tz_localize(zone)))
            )
    return own


def require_same_calendar(old: Collection, new: Collection, file: str) -> None:
    if new.frequency != old.frequency:
        raise DataError(
            f"The analysis is {old.frequency.name} and {file} is {new.frequency.name}. "
            f"{AS_NEW} instead."
        )
    zones = [getattr(each.whole, "tz", None) for each in (old, new)]
    if zones.count(None) == 1:
        raise DataError(
            f"Only one of the analysis and {file} has times with a changing UTC offset, so they "
            "cannot be matched. Export the whole history, and load it as a new analysis if need be."
        )


def require_on_calendar(times: pd.Index, calendar: pd.Index, file: str) -> None:
    if (between := times[calendar.get_indexer(times) < 0]).size:
        raise DataError(
            f"The dates of {file}, such as {stamp(between[0])}, fall between those of the "
            f"analysis. Export it with the same dates. Otherwise: {AS_NEW.lower()}."
        )


def require_same_series(old: Contents, new: Contents, renamed: Renamed, file: str) -> None:
    """The largest series decide."""
    shared = [key for key in old.collection.spans if renamed[key] in new.collection.spans]
    if not shared:
        raise DataError(f"{file} has none of the table's series. Check the file. Or: {AS_NEW}.")
    shared.sort(key=lambda key: -np.nansum(np.abs(old.collection.values(key))))
    witnesses = shared[:WITNESSES]
    found = (_difference(old.of(x), new.of(renamed[x]), file) for x in witnesses)
    if len(refusals := list(filter(None, found))) > len(witnesses) / 2:
        raise DataError(refusals[0])


def _shared(old: pd.Series, new: pd.Series) -> pd.DataFrame:
    return pd.concat({"old": old, "new": new}, axis=1, join="inner").dropna()


def agree(old: pd.Series, new: pd.Series) -> bool | None:
    """Whether one could be a revision of the other; None if they share too few times to tell.

    A revision leaves most values nearer to what they were than to their neighbours in time.
    """
    if len({(x.dtype.kind, getattr(x, "tz", None) is None) for x in (old.index, new.index)}) > 1:
        return False
    shared = _shared(old, new)
    gaps = (shared["new"] - shared["old"]).abs()
    usual = max(0.5 * old.diff().abs().median(), 0.02 * shared["old"].abs().median())
    if len(shared) < FEWEST_SHARED:
        return True if len(shared) and not gaps.any() and shared["old"].any() else None
    return bool(gaps.median() <= usual)


def _difference(before: Reading, after: Reading, file: str) -> str | None:
    """Why the two look like different series, if they do."""
    verdict = agree(before.series, after.series)
    if verdict is False:
        return (
            f"Where {file} overlaps the analysis, most of its values differ widely, as those of "
            f"another column, store, unit or kind of total would. Check the file. If it is "
            f"meant to replace the history: {AS_NEW.lower()}."
        )
    proof = f"If it is the same series, export it with the last {FEWEST_SHARED} known values too."
    both_aggregate = bool(aggregate_of(before) and aggregate_of(after))
    was, now = (_identity(each, both_aggregate) for each in (before, after))
    shared = _shared(before.series, after.series)
    is_renamed = verdict and (shared["old"] == shared["new"]).mean() > 0.5
    if was != now and not is_renamed:
        return f"The analysis is of {was}, and {file} was read as {now}. {proof}"
    if verdict:
        return None
    if (
        isinstance(index := after.series.index, pd.RangeIndex)
        and index[0] == before.series.index[0]
    ):
        return f"{file} has no dates to place its values by. Export it with the whole history."
    if after.parts < before.parts:
        return (
            f"The analysis combines {before.parts:,} series, and {file} ends with only "
            f"{after.parts:,}. Add the missing ones. If they have closed, export it with the last "
            f"{FEWEST_SHARED} known periods too."
        )
    known = before.series.dropna().abs()
    level = after.series.abs().median()
    recent = known.iloc[-max(2 * before.period, 12) :]
    if not recent.min() / LEVEL_JUMP <= level <= recent.max() * LEVEL_JUMP:
        return (
            f"The values of {file} are around {number(level, 3)}, and the latest of the analysis "
            f"around {number(recent.median(), 3)}: they look like another unit or total. {proof}"
        )
    return None


def aggregate_of(reading: Reading) -> str | None:
    return reading.choices.aggregate or guess(reading, "aggregate")


def _identity(reading: Reading, with_aggregate: bool) -> str:
    picked = ", ".join([reading.name, *sorted(text for _, text in reading.choices.where)])
    return f"the {aggregate_of(reading)} of {picked}" if with_aggregate else picked
