"""Transfer functions and interventions: how the series responds to one input over time.

    response = (ω₀ + ω₁B + … + ωₛBˢ) / (1 − δ₁B − … − δᵣBʳ) · Bᵇ · input

This is the form of Box and Jenkins (1970) and of Box and Tiao (1975), with R's signs for ω. At
given δ it is a regression on s + 1 filtered columns, so the kernel needs nothing new.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from lagwise.errors import SpecError

MAX_DELAY, MAX_NUMERATOR, MAX_DENOMINATOR = 400, 12, 2


@dataclass(frozen=True)
class Transfer:
    input: str  # the regressor's name
    b: int = 0  # the delay
    s: int = 0  # further lags in the numerator
    r: int = 0  # the order of the denominator
    ramp: bool = False  # the input is summed first, which turns a step into a ramp

    def __post_init__(self) -> None:
        limits = (MAX_DELAY, MAX_NUMERATOR, MAX_DENOMINATOR)
        if not all(0 <= order <= most for order, most in zip(self.orders, limits, strict=True)):
            raise SpecError(
                f"The (b, s, r) of {self.input} are {self.orders}. Use 0 to {MAX_DELAY} for b, "
                f"0 to {MAX_NUMERATOR} for s and 0 to {MAX_DENOMINATOR} for r."
            )

    @property
    def orders(self) -> tuple[int, int, int]:
        return self.b, self.s, self.r

    @property
    def is_plain(self) -> bool:
        """Whether it is an ordinary regressor."""
        return self == Transfer(self.input)

    @property
    def label(self) -> str:
        return f"{self.input} ({'ramp' if self.ramp else ','.join(map(str, self.orders))})"

    @property
    def omegas(self) -> list[str]:
        """The names of the numerator's coefficients. The first is a plain regressor's."""
        return [self.input, *(f"{self.input} omega{lag}" for lag in range(1, self.s + 1))]

    @property
    def deltas(self) -> list[str]:
        return [f"{self.input} delta{lag}" for lag in range(1, self.r + 1)]

    def columns(self, values: np.ndarray, deltas: Sequence[float]) -> np.ndarray:
        """One for each ω, and b rows longer than the input, which is taken to start at rest."""
        values = np.cumsum(values) if self.ramp else values
        rest = values[0] / (1 - sum(deltas))
        filtered = rest + lfilter([1.0], [1.0, *np.negative(deltas)], values - values[0])
        padded = np.r_[np.full(self.b + self.s, rest), filtered]
        return np.lib.stride_tricks.sliding_window_view(padded, self.s + 1)[:, ::-1]


# An intervention's input, and the filter that gives it the shape.
SHAPES = {
    "pulse": ("pulse", 0, False),
    "decay": ("pulse", 1, False),
    "step": ("step", 0, False),
    "gradual": ("step", 1, False),
    "ramp": ("step", 0, True),
}


def shaped(name: str, shape: str) -> Transfer:
    if not isinstance(shape, str) or shape not in SHAPES:
        raise SpecError(f"The shape of {name} is {shape!r}. Use {', '.join(SHAPES)}.")
    _, r, ramp = SHAPES[shape]
    return Transfer(name, r=r, ramp=ramp)


def indicator_kind(values: np.ndarray) -> str | None:
    """A "step" or a "pulse" if the input is a 0 or 1, and so marks an intervention."""
    known = values[np.isfinite(values)]
    if not np.isin(known, (0, 1)).all() or known.all() or not known.any():
        return None
    return "step" if (np.diff(known) >= 0).all() else "pulse"
