"""The log and Box-Cox transforms, which steady a spread that grows with the level."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, number, stamp
from lagwise.errors import DataError, SpecError

MAX_LAMBDA = 3.0
RUNAWAY = 3.0  # growth in logs compounds, so a forecast stops at this multiple of the peak


@dataclass(frozen=True)
class Transform:
    lam: float | None = None  # Box-Cox λ: 0 is the log, None leaves the values alone
    shift: float = 0.0  # added before the transform

    def __post_init__(self) -> None:
        if self.lam is not None and not abs(self.lam) <= MAX_LAMBDA:
            raise SpecError(
                f"Box-Cox λ is {self.lam}. Use a number from {-MAX_LAMBDA:g} to {MAX_LAMBDA:g}."
            )
        if not math.isfinite(self.shift):
            raise SpecError(f"The shift is {self.shift}. Use a finite number.")

    @classmethod
    def of(cls, log: bool = False, boxcox: float | None = None, shift: float = 0) -> "Transform":
        if log and boxcox:
            raise SpecError("Both log and boxcox are given. Choose one; the log is boxcox=0.")
        if not log and boxcox is None:
            return cls()
        try:
            return cls(float(boxcox or 0), float(shift))
        except (TypeError, ValueError):
            raise SpecError(f"boxcox is {boxcox!r} and shift {shift!r}. Use numbers.") from None

    @property
    def is_log(self) -> bool:
        return self.lam is not None and abs(self.lam) < 1e-5

    @property
    def offset(self) -> float:
        """The textbook's -1/λ. `apply` leaves it out, as it would swamp tiny or huge values."""
        return 0.0 if self.lam is None or self.is_log else -1 / self.lam

    @property
    def label(self) -> str:
        if self.lam is None:
            return "no transform"
        name = (
            "log" if self.is_log else "square root" if self.lam == 0.5 else f"Box-Cox {self.lam:g}"
        )
        return f"{name} (+{number(self.shift)})".replace("+-", "−") if self.shift else name

    def check(self, series: pd.Series) -> None:
        """Refuse values that the transform is not defined for."""
        if self.lam is None:
            return
        shifted = series.to_numpy() + self.shift
        has_power_of_zero = self.lam > 0 and not self.is_log
        bad = np.flatnonzero(shifted < 0 if has_power_of_zero else shifted <= 0)
        if not len(bad):
            return
        lowest = shifted[bad].min()
        highest = shifted[bad].max()
        kind = "zero" if lowest == 0 else "negative" if highest < 0 else "zero or negative"
        raise DataError(
            f"{'After the shift, the' if self.shift else 'The'} series has "
            f"{counted(len(bad), f'{kind} value')} (the first on {stamp(series.index[bad[0]])}), "
            f"which have no {'logarithm' if self.is_log else 'Box-Cox transform'}. "
            f"Add a shift of {number(proposed_shift(series))}, or use no transform."
        )

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self.lam is None:
            return values
        shifted = values + self.shift
        return np.log(shifted) if self.is_log else shifted**self.lam / self.lam

    def invert(self, values: np.ndarray) -> np.ndarray:
        if self.lam is None:
            return values
        with np.errstate(over="ignore", divide="ignore"):
            if self.is_log:
                return np.exp(values) - self.shift
            return np.maximum(values * self.lam, 0.0) ** (1 / self.lam) - self.shift

    def moved(self, centre: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """centre + errors, on this scale, but growing upwards no faster than on the square root's.

        Under the log, the far tail of a t would make a wide band, and any mean, explode.
        """
        if self.lam is None or self.lam >= 0.5:
            return centre + errors
        if self.is_log:
            return centre + np.where(errors > 0, 2 * np.log1p(np.abs(errors) / 2), errors)
        shares = np.abs(errors / (self.lam * centre))
        return np.where(errors > 0, centre * (1 + shares / 2) ** (2 * self.lam), centre + errors)


def proposed_shift(series: pd.Series) -> float:
    """A round constant that lifts every value clear of zero; 0 if they already are."""
    lowest = float(series.min())
    if lowest > 0:
        return 0.0
    above = series[series > lowest] - lowest
    needed = -lowest + (max(above.min(), above.median() / 100) if len(above) else 1.0)
    unit = 10.0 ** (math.floor(math.log10(needed)) - 1)
    return float(f"{math.ceil(needed / unit - 1e-9) * unit:.3g}")
