"""Pieces of notes and messages."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from lagwise.core.calendars import DAY, sorted_unique


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else f"{text[:59]}…"


def quoted(text: object) -> str:
    return f'"{shortened(str(text))}"'


def listed(items: Iterable[object], count: int, most: int = 8) -> str:
    """The first few of `count` items: "3, 7 and 12 more"."""
    shown = ", ".join(map(str, islice(items, most)))
    return shown if count <= most else f"{shown} and {count - most:,} more"


def quoted_list(texts: Sequence[object]) -> str:
    return listed(map(quoted, texts), len(texts))


def row_list(row_numbers: Any) -> str:
    numbers = sorted_unique(row_numbers)
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(numbers, len(numbers))}"


def time_text(time: int) -> str:
    text = str(np.datetime64(int(time), "us").astype("datetime64[s]" if time % DAY else "M8[D]"))
    return text.replace("T", " ").removesuffix(":00")
