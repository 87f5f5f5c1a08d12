"""Numbers, dates and lists as they appear in sentences."""

import math
from collections.abc import Hashable, Iterable, Sequence

import pandas as pd


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(items: Iterable[object], last: str = "and") -> str:
    *leading, final = [str(item) for item in items] or [""]
    return f"{', '.join(leading)} {last} {final}" if leading else final


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves "SKU" as it is."""
    return text[:1].upper() + text[1:]


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, with an exponent only for extreme sizes."""
    if not math.isfinite(value):
        return "–"
    if digits <= 3 and 1e9 <= abs(value) < 1e15:  # a rough figure, spelt as on the axes
        unit, letter = (1e9, "B") if abs(value) < 1e12 else (1e12, "T")
        return number(value / unit, digits) + letter
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"


def compact(value: float, digits: int = 4) -> str:
    """As `number`, with millions spelt as on the axes: their last digits mean nothing."""
    if 1e6 <= abs(value) < 1e9:
        return f"{number(value / 1e6, digits)}M"
    return number(value, 3 if abs(value) >= 1e9 else digits)


def aligned(value: float, digits: int = 4) -> str:
    """As `number`, keeping trailing zeros so that a column of them lines up."""
    text = number(value, digits)
    return f"{value:#.{digits}g}" if 1e-4 <= abs(value) < 10 ** (digits - 1) - 0.5 else text


def p_value(value: float) -> str:
    return "< 0.0001" if value < 1e-4 else f"{value:.3f}" if value >= 0.01 else f"{value:#.2g}"


def stamp(time: Hashable, frequency: str = "") -> str:
    """One point of a series' index, no more precisely than its frequency warrants."""
    if not isinstance(time, pd.Timestamp):
        return f"step {time}"
    if frequency == "yearly":
        return str(time.year)
    if frequency == "quarterly":
        return f"{time.year} Q{time.quarter}"
    if frequency == "monthly":
        return f"{time:%b %Y}"
    has_clock = time != time.normalize() or frequency.endswith(("s", "min", "hourly"))
    return f"{time:%Y-%m-%d %H:%M}" if has_clock else f"{time:%Y-%m-%d}"


def stretch(times: Sequence[Hashable] | pd.Index, frequency: str = "") -> str:
    """From the first of them to the last, as in "Jan 2025 to Mar 2025"; or the only one."""
    return " to ".join(dict.fromkeys(stamp(times[end], frequency) for end in (0, -1)))
