"""A driver is trusted over the range in which it was seen.

The structural model, a SARIMA, a table's pooled effects and its trees all pass their drivers
through `tempered`, and what the drivers do together through `within_reach`. What those hold back
comes back as wider intervals, by `doubt`.
"""

from collections.abc import Mapping

import numpy as np

MOST_DOUBT = 0.5  # as a share of the level
LOG_REACH = float(np.log(2))  # on the log, drivers may do twice what they were ever seen to do
MOST_LOG_VARIANCE = (LOG_REACH / 2) ** 2  # of their effect, which stays within that reach


def is_flag(seen: np.ndarray) -> bool:
    return len(np.unique(seen)) <= 2


def is_blank_when_unsold(values: np.ndarray, is_sold: np.ndarray) -> bool:
    """Whether it reads zero whenever nothing is sold, as a price may, and so explains all sales."""
    return not (is_flag(values) or is_sold.all() or values[~is_sold].any())


def cannot_be_meant(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Zero or less, and far below a positive amount's range: the blank price of an export.

    `seen` are its values in the periods with a sale. One in twenty may be such a blank too. A
    flag's zero is meant, even if nothing was ever sold without it.
    """
    if np.isin(seen, (0, 1)).all():
        return np.zeros(len(values), bool)
    low, high = np.quantile(seen, [0.05, 0.95], method="nearest")
    is_amount = seen.min() > 0 or (low > 0 and not is_flag(seen))
    return is_amount & (values <= 0) & (low - values > high - low)


def tempered(values: np.ndarray, seen: np.ndarray, reach: float = np.inf) -> np.ndarray:
    """Beyond the range of `seen`, values level off within its width again, or within `reach`."""
    inside = values.clip(seen.min(), seen.max())
    reach = min(np.ptp(seen), reach)
    return inside + reach * np.tanh((values - inside) / reach) if reach else inside


def borne_out(effects: np.ndarray, departures: np.ndarray) -> np.ndarray:
    """Fitted effects, as far as the values moved with them. A mistyped price shows nothing."""
    return effects.clip(np.minimum(departures, 0), np.maximum(departures, 0))


def within_reach(
    effects: Mapping[str, np.ndarray], seen: np.ndarray, is_log: bool
) -> dict[str, np.ndarray]:
    """The drivers' effects, cut back pro rata until their sum is tempered by the sums `seen`.

    Drivers that moved together in the past may each be in range, and yet lie far apart.
    """
    total = np.sum(list(effects.values()), axis=0)
    excess = total - tempered(total, seen, LOG_REACH if is_log else np.inf)
    sizes = np.abs(list(effects.values())) + np.finfo(float).tiny
    shares = sizes / sizes.sum(axis=0)
    return {name: effects[name] - excess * x for name, x in zip(effects, shares, strict=True)}


def doubt(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The share of a driver that `tempered` ignores. The series may move by as much, either way."""
    size = max(abs(seen.mean()), np.ptp(seen))
    return np.minimum(np.abs(values - tempered(values, seen)) / (size or np.inf), MOST_DOUBT)
