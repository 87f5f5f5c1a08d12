"""Tables as CSV."""

from functools import lru_cache

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@lru_cache(1024)  # a long table repeats its keys
def inert(text: str) -> str:
    """CSV has no types, so only an apostrophe keeps a spreadsheet from running text."""
    try:
        float(text)
    except ValueError:
        return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
    return text


def to_csv(table: pd.DataFrame) -> str:
    safe = table.copy()
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            safe.isetitem(position, column.map(lambda x: inert(x) if isinstance(x, str) else x))
    return safe.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def csv_file(table: pd.DataFrame) -> bytes:
    """Excel takes a file for UTF-8 only if it starts with a byte order mark."""
    text = to_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def timed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis("time").reset_index()
