"""A caller's table as a `Source`, so that it is read, merged and saved as a file is."""

import os
from typing import Any

import pandas as pd

from lagwise.core.wording import capitalised
from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES, Source
from lagwise.io.tables.binary import flattened

FileOrFrame = str | os.PathLike[str] | pd.DataFrame | pd.Series


def source_of(given: Any, name: str = "The table") -> Source:
    if isinstance(given, str | os.PathLike):
        return Source.from_path(given, MAX_PANEL_BYTES)
    if not isinstance(given, pd.DataFrame | pd.Series):
        raise ReadError(
            f"{capitalised(name)} is a {type(given).__name__}. Pass a DataFrame or a path."
        )
    frame = flattened(pd.DataFrame(given))
    if frame.columns.has_duplicates:
        raise ReadError(f"{capitalised(name)} has two columns of the same name. Rename one.")
    frame = frame.astype({label: "str" for label, kind in frame.dtypes.items() if kind == "O"})
    frame.attrs = {}
    return Source(name, frame.to_parquet(index=False))
