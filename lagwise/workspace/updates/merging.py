"""A newer file's series merged into the history, which never gets worse by it."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from lagwise.core.limits import MAX_POINTS
from lagwise.core.times import time_key
from lagwise.core.wording import stamp, stretch
from lagwise.errors import DataError, LimitError
from lagwise.io import Panel
from lagwise.panel.cells import cells, key_columns, laid_out, overlaid
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key, namesakes
from lagwise.workspace.choices import Revision, Update
from lagwise.workspace.updates.continuity import AS_NEW, Renamed, agree, require_on_calendar


class SkippedError(DataError):
    """A newer file starts after the period that comes next."""


def moves(old: Collection, new: Collection) -> Renamed:
    """Each old series' key from now on. A product that has changed groups takes its history along.

    The file must show that it is the same product. Otherwise both are kept.
    """
    arrived = [key for key in new.spans if key not in old.spans]
    found = dict(zip(old.spans, namesakes(list(old.spans), arrived), strict=True))
    # Where one product is sold in several shops, a shop is no group that it could leave.
    is_nested = len({key[-1:] for key in old.spans}) == len(old.spans)
    reporting = {key[:-1] for key in new.spans}

    def has_moved(before: Key, after: Key) -> bool:
        known = old.series(before)
        later = new.series(after).dropna()
        if before in new.spans and new.spans[before].stop > new.spans[after].start:
            return False  # it goes on under its old key
        if (is_same := agree(known, later)) is not None:
            return is_same
        recent = known.iloc[-max(old.frequency.period, 12) :]
        margin = recent.max() - recent.min()
        continues = recent.min() - margin <= later.iloc[0] <= recent.max() + margin
        return is_nested and before[:-1] in reporting and bool(continues)

    return {a: b if a != b and has_moved(a, b) else a for a, b in found.items()}


def calendar_for(old: Collection, rows: pd.DataFrame, file: str) -> pd.Index:
    """The history's, continued to cover the rows, which must lie on it."""
    times = pd.Index(rows["time"].unique()).sort_values()
    calendar = _continued(old.whole, times)
    require_on_calendar(times, calendar, file)
    return calendar


def _continued(old: pd.Index, new: pd.Index) -> pd.Index:
    if not isinstance(old, pd.DatetimeIndex):
        return pd.RangeIndex(min(old[0], new[0]), max(old[-1], new[-1]) + 1, old.step)
    first, last = (each.tz_convert(old.tz) if old.tz else each for each in new[[0, -1]])
    if (max(last, old[-1]) - min(first, old[0])) / (old[-1] - old[0]) * len(old) > MAX_POINTS:
        raise LimitError(f"Merged, the files would pass {MAX_POINTS:,} points. {AS_NEW} instead.")
    earliest = pd.date_range(old[0], min(first, old[0]), freq=-old.freq)[-1]
    return pd.date_range(earliest, max(last, old[-1]), freq=old.freq, name=old.name)


def merged(
    old: Collection, rows: pd.DataFrame, calendar: pd.Index, renamed: Renamed, file: str
) -> tuple[Collection, Update]:
    """History stays, new values and series are added, and changed values replace the old."""
    rows = _rekeyed(rows.assign(time=calendar[calendar.get_indexer(rows["time"])]), old, renamed)
    before = replace(old.panel, table=_rekeyed(old.panel.table, old, renamed))
    given = rows.dropna(subset="value")
    _require_no_gap(old, given["time"].min(), calendar, file)
    panel = overlaid(before, rows, calendar)
    both = Collection(_with_quiet_periods(panel, calendar) if panel.is_ledger else panel)
    update = _changes(old, both, given, renamed, file)
    _require_newer(old, given, update, renamed)
    return both, update


def _rekeyed(table: pd.DataFrame, old: Collection, renamed: Renamed) -> pd.DataFrame:
    names = list(old.keys)
    table = table.copy()
    for before, after in renamed.items():
        if before != after:
            table.loc[(table[names] == list(before)).all(axis=1), names] = after
    return table


def _owners(rows: pd.DataFrame, names: tuple[str, ...]) -> set[Key]:
    return set(map(tuple, rows[list(names)].drop_duplicates().to_numpy().tolist()))


def _require_no_gap(old: Collection, first: object, calendar: pd.Index, file: str) -> None:
    """A pause between the files is believed if the history has one as long, as over a weekend."""
    skipped = calendar[(calendar > old.calendar[-1]) & (calendar < first)]
    table = old.panel.table
    is_active = table["value"].notna() & (table["value"].ne(0) | (not old.panel.is_ledger))
    is_quiet = ~old.calendar.isin(table["time"][is_active])
    pauses = (len(list(run)) for quiet, run in groupby(is_quiet) if quiet)
    is_usual = old.frequency.days < 7 and len(skipped) <= max(pauses, default=0)
    if skipped.size and not is_usual:
        last = old.calendar[-1]
        name = old.frequency.name
        ends = stretch(skipped, name)
        raise SkippedError(
            f"{file} skips {ends}: the data so far end at {stamp(last, name)}. Add the file in "
            f"between first, or export this one from {stamp(last, name)} on."
        )


def _require_newer(old: Collection, given: pd.DataFrame, update: Update, renamed: Renamed) -> None:
    """An earlier export would undo the revisions that were made since."""
    owners = _owners(given, old.keys)
    name = old.frequency.name
    stops = [span.stop for key, span in old.spans.items() if renamed[key] in owners]
    known = old.calendar[max(stops, default=1) - 1]
    last = given["time"].max()
    is_backfill = update.added + len(update.revisions) and all(
        x.old is None for x in update.revisions
    )
    if last < known and not is_backfill:
        raise DataError(
            f"{update.file} ends at {stamp(last, name)} and the data so far at "
            f"{stamp(known, name)}, so it looks like an older export, which could undo revisions. "
            f"To correct past values, export them up to {stamp(known, name)}."
        )


def _with_quiet_periods(panel: Panel, calendar: pd.Index) -> Panel:
    """In a ledger, a series without rows sold nothing, up to the table's last period."""
    found = Collection(panel)
    stops = np.array([span.stop for span in found.spans.values()])
    keys = key_columns(list(found.spans), panel.keys)
    quiet = laid_out(keys, found.calendar, stops, len(found.calendar) - stops)
    padded = overlaid(panel, quiet, calendar)
    is_past = padded.table["time"] <= found.calendar[-1]
    values = padded.table["value"].mask(padded.table["value"].isna() & is_past, 0.0)
    return replace(padded, table=padded.table.assign(value=values))


def _changes(
    old: Collection, both: Collection, given: pd.DataFrame, renamed: Renamed, file: str
) -> Update:
    keys = [renamed[key] for key in old.spans]
    owners = _owners(given, old.keys)
    was = cells(old, list(old.spans), old.calendar)
    now = cells(both, keys, old.calendar)
    _, _, starts, stops = np.array(list(old.spans.values())).T[..., None]
    is_inside = (starts <= np.arange(was.shape[1])) & (np.arange(was.shape[1]) < stops)
    is_revised = is_inside & ~np.isclose(was, now, rtol=1e-9, atol=0, equal_nan=True)
    revisions = tuple(
        Revision(
            time_key(old.calendar[at]),
            None if np.isnan(was[row, at]) else float(was[row, at]),
            float(now[row, at]),
            keys[row],
        )
        for row, at in zip(*np.nonzero(is_revised), strict=True)
    )
    known = set(keys)
    filled = sum(each.old is None for each in revisions)
    counts = [int(each.panel.table["value"].count()) for each in (old, both)]
    absent = (key for key in old.spans if renamed[key] not in owners and key not in old.ended)
    return Update(
        file=file,
        added=counts[1] - counts[0] - filled,
        revisions=revisions,
        new=tuple(key for key in both.spans if key not in known),
        moved=tuple(after for before, after in renamed.items() if before != after),
        missing=() if old.panel.is_ledger else tuple(absent),
    )
