"""Reading all the series of a file or a DataFrame at once."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from lagwise.core.calendars import Timeline
from lagwise.errors import ReadError
from lagwise.io.choices import ColumnRef, ReadChoices
from lagwise.io.decisions import Stage
from lagwise.io.limits import MAX_BYTES
from lagwise.io.reader import NO_CHOICES, run
from lagwise.io.series import long_frame
from lagwise.io.series.long_table import Panel
from lagwise.io.series.stacking import stack_series
from lagwise.io.source import Source
from lagwise.io.tables.binary import PARQUET, flattened, frame_sheet, read_parquet
from lagwise.io.tables.opening import open_table, require_content, table_in


def read_panel(
    source: pd.DataFrame | Source | str | os.PathLike[str],
    choices: ReadChoices = NO_CHOICES,
    by: ColumnRef | Sequence[ColumnRef] | None = None,
    limit: int = MAX_BYTES,
    onto: Timeline | None = None,
) -> Panel:
    """Read every series of a DataFrame, or of a file of up to `limit` bytes.

    `by` names the key columns, and `onto` is as in `read_source`.
    """
    names = [by] if isinstance(by, str | int) else list(by or ())
    if isinstance(source, str | os.PathLike):
        source = Source.from_path(source, limit)
    panel, account = run(_read(source, choices, names, limit, onto), choices)
    if isinstance(source, pd.DataFrame):
        _keep_zone(panel.table, source)
    return replace(panel, notes=account["notes"])


def _read(
    source: pd.DataFrame | Source,
    choices: ReadChoices,
    by: list[ColumnRef],
    limit: int,
    onto: Timeline | None,
) -> Stage[Panel]:
    if not isinstance(source, Source):
        name = "The table"
        frame = _checked(source)
    elif source.content.startswith(PARQUET):
        require_content(source, limit)
        name = source.name
        frame, note = read_parquet(source, limit)
        yield note
    else:
        table = yield from open_table(source, choices, limit)
        return (yield from stack_series(table, choices, by, onto))
    if len(frame) > long_frame.SAMPLED_ROWS and (
        panel := (yield from long_frame.stack_long_frame(frame, choices, by, limit))
    ):
        return panel
    table = yield from table_in(frame_sheet(name, frame, limit), choices)
    return (yield from stack_series(table, choices, by, onto))


def _checked(table: object) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise ReadError(f"The table is a {type(table).__name__}. Pass a DataFrame or a path.")
    if table.empty:
        raise ReadError("The table has no rows. Check how it was filtered.")
    if (frame := flattened(table)).columns.has_duplicates:
        raise ReadError("Two columns of the table have the same name. Rename one.")
    return frame


def _keep_zone(table: pd.DataFrame, given: pd.DataFrame) -> None:
    """A file's days and months are plain dates, but a caller's must still match their own."""
    kinds = [kind for kind in flattened(given[:1]).dtypes if kind.kind == "M"]
    zones = {getattr(kind, "tz", None) for kind in kinds}
    if len(zones) == 1 and (zone := zones.pop()) and table["time"].dtype == "datetime64[us]":
        with suppress(ValueError):  # a clock change skips midnight
            table["time"] = table["time"].dt.tz_localize(zone)
