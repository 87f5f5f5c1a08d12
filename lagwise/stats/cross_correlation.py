"""How an input's innovations line up with the series, and the transfer function that suggests."""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from scipy import special

from lagwise.core.findings import Z_95
from lagwise.errors import TooShortError

FEWEST_PAIRS = 16
MOST_LAGS = 24


@dataclass(frozen=True, eq=False)
class CrossCorrelation:
    values: np.ndarray  # from lag 0: the series against the input that many steps earlier
    leads: np.ndarray  # from lag -1: against later inputs, which would show feedback
    pairs: int

    @property
    def band(self) -> float:
        """What chance gives 95% of the time at one lag."""
        return Z_95 / self.pairs**0.5

    @property
    def lag(self) -> int | None:
        """The strongest, if chance would not give it at any of the lags."""
        return self._strongest(self.values)

    @property
    def has_feedback(self) -> bool:
        return self._strongest(self.leads) is not None

    def _strongest(self, values: np.ndarray) -> int | None:
        at = int(np.abs(values).argmax())
        is_clear = abs(values[at]) * self.pairs**0.5 > special.ndtri(1 - 0.025 / len(values))
        return at if is_clear else None

    @property
    def orders(self) -> tuple[int, int, int] | None:
        """Box and Jenkins' reading: b is where the bars begin, s where they peak, r a decay."""
        if (peak := self.lag) is None:
            return None
        stands_out = self.values * np.sign(self.values[peak]) > self.band
        before, after = (
            len(list(takewhile(bool, side)))
            for side in (stands_out[:peak][::-1], stands_out[peak + 1 :])
        )
        return (peak - before, before, 1) if after > 1 else (peak - before, before + after, 0)


def cross_correlation(series: np.ndarray, driver: np.ndarray, period: int) -> CrossCorrelation:
    """Of two prewhitened series, which are NaN at gaps."""
    pairs = int(np.isfinite(series + driver).sum())
    if pairs < FEWEST_PAIRS or not (np.nanstd(series) and np.nanstd(driver)):
        raise TooShortError("There are too few values, or too little change, to look for a lag.")
    y, x = (np.nan_to_num((each - np.nanmean(each)) / np.nanstd(each)) for each in (series, driver))
    lags = range(min(max(period, 12), MOST_LAGS, pairs // 4) + 1)
    values, leads = (
        np.array([a[lag:] @ b[: len(b) - lag] for lag in lags]) / pairs for a, b in ((y, x), (x, y))
    )
    return CrossCorrelation(values, leads[1:], pairs)
