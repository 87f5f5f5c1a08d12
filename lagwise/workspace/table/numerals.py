"""Shares and amounts as the planner's tables write them."""

import math
from collections.abc import Iterable

from lagwise.core.wording import compact


def percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:.{0 if abs(share) >= 1 else 1}%}"


def change(share: float) -> str:
    size = percent(abs(share))
    return size if size in ("–", "0.0%") else f"{'+' if share > 0 else '−'}{size}"


def amounts(values: Iterable[float]) -> list[str]:
    """With the same decimals throughout, and blank where unknown."""
    given = list(values)
    known = [each for each in given if math.isfinite(each)]
    size = max(map(abs, known), default=0)
    is_whole = not any(each % 1 for each in known)
    decimals = 0 if size >= 100 or is_whole else 1 if size >= 10 else 2
    if size >= 1e8 or 0 < size < 0.1:
        return ["" if math.isnan(each) else compact(each) for each in given]
    return ["" if math.isnan(each) else f"{each:z,.{decimals}f}" for each in given]


def amount(value: float) -> str:
    return amounts([value])[0] or "–"


def signed(value: float) -> str:
    size = amount(abs(value))
    return f"{'+' if value > 0 else '−'}{size}" if value and size != "–" else size


def move(before: float, now: float) -> str:
    share = f" ({change(now / before - 1)})" if before > 0 else ""
    return f"from {compact(before)} to {compact(now)}{share}"
