"""What a model is, apart from any data."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from lagwise.core.transform import Transform
from lagwise.errors import LimitError, SpecError
from lagwise.sarima.transfer import Transfer

MAX_ORDER, MAX_SEASONAL_ORDER = 30, 5
MAX_LAGS = 400  # the filter's state is as long as the furthest lag
FACTORS = {"p": "ar", "q": "ma", "P": "sar", "Q": "sma"}  # each order, and its coefficients' names


class Orders(NamedTuple):
    """The part of a model that information criteria can choose."""

    p: int = 0
    q: int = 0
    P: int = 0
    Q: int = 0
    constant: bool = False
    skipped: tuple[str, ...] = ()  # the coefficients that a subset model holds at zero: "ar3"

    @property
    def size(self) -> int:
        """The number of ARMA coefficients to estimate."""
        return sum(map(len, map(self.lags, FACTORS))) if self.skipped else sum(self[:4])

    def lags(self, name: str) -> tuple[int, ...]:
        """Those of p, q, P or Q that are in use. Seasonal ones count seasons."""
        every = range(1, getattr(self, name) + 1)
        return tuple(lag for lag in every if f"{FACTORS[name]}{lag}" not in self.skipped)

    def with_lags(self, name: str, lags: Iterable[int]) -> "Orders":
        chosen = {each: set(self.lags(each)) for each in FACTORS} | {name: set(lags)}
        skipped = tuple(
            f"{FACTORS[each]}{lag}"
            for each, used in chosen.items()
            for lag in range(1, max(used, default=0))
            if lag not in used
        )
        p, q, P, Q = (max(used, default=0) for used in chosen.values())
        return Orders(p, q, P, Q, self.constant, skipped)

    def toggled(self, name: str, lag: int) -> "Orders":
        return self.with_lags(name, {*self.lags(name)} ^ {lag})

    def written(self, name: str) -> str:
        """The order, or a subset's lags: "[1,2,10]"."""
        order = getattr(self, name)
        is_full = not self.skipped or len(self.lags(name)) == order
        return str(order) if is_full else f"[{','.join(map(str, self.lags(name)))}]"

    def reach(self, period: int) -> int:
        """The furthest lag."""
        return max(self.p + self.P * period, self.q + self.Q * period)

    def changed(self, name: str, value: Any) -> "Orders":
        """With the constant on or off, or with all the lags up to an order."""
        if name == "constant":
            return self._replace(constant=value)
        return self.with_lags(name, range(1, value + 1))


@dataclass(frozen=True)
class Preprocessing:
    """Transform, differencing and the inputs' filters. AICs compare under the same first two."""

    transform: Transform = Transform()
    d: int = 0
    D: int = 0
    period: int = 1
    transfers: tuple[Transfer, ...] = ()

    def __post_init__(self) -> None:
        if self.d not in (0, 1, 2, 3) or self.D not in (0, 1, 2):
            raise SpecError(
                f"The differences are d = {self.d} and D = {self.D}. "
                "Use 0 to 3 for d and 0 to 2 for D."
            )
        if self.D:
            _require_season(self.period)

    @property
    def lost(self) -> int:
        """The observations that differencing uses up."""
        return self.d + self.D * self.period

    @property
    def constants(self) -> tuple[bool, ...]:
        """The sensible choices: always a mean, drift or not, never a quadratic trend."""
        return {0: (True,), 1: (False, True)}.get(self.d + self.D, (False,))

    @property
    def polynomial(self) -> np.ndarray:
        """(1 - B)^d (1 - B^m)^D, from lag 0."""
        result = np.ones(1)
        for lag in [1] * self.d + [self.period] * self.D:
            result = np.convolve(result, np.r_[1.0, np.zeros(lag - 1), -1.0])
        return result

    @property
    def label(self) -> str:
        seasonal = f", D = {self.D}" if self.period > 1 else ""
        return f"{self.transform.label}, d = {self.d}{seasonal}"


@dataclass(frozen=True)
class Model:
    preprocessing: Preprocessing
    orders: Orders

    def __post_init__(self) -> None:
        p, q, P, Q, constant, _ = self.orders
        if min(p, q, P, Q) < 0:
            raise SpecError(f"The orders p, q, P, Q are {p, q, P, Q}. Use 0 or more for each.")
        if P or Q:
            _require_season(self.preprocessing.period)
        if constant and self.preprocessing.d + self.preprocessing.D > 1:
            raise SpecError(
                "With two or more differences a constant would be a quadratic trend. "
                "Remove the constant, or difference once."
            )
        terms = [p, q, P, Q]
        reach = self.orders.reach(self.preprocessing.period)
        if self.orders.skipped and reach <= MAX_LAGS:
            terms = [len(self.orders.lags(name)) for name in FACTORS]
        if max(terms[:2]) > MAX_ORDER or max(terms[2:]) > MAX_SEASONAL_ORDER:
            raise LimitError(
                f"The limits are {MAX_ORDER} for p and q and {MAX_SEASONAL_ORDER} for P and Q, "
                f"and the model is {self.label}. Lower the orders."
            )
        if reach > MAX_LAGS:
            raise LimitError(
                f"{self.label} reaches back {reach:,} steps and the limit is {MAX_LAGS}. "
                "Lower P and Q, or model the long season with Fourier terms."
            )

    @property
    def is_seasonal(self) -> bool:
        return bool(self.orders.P or self.preprocessing.D or self.orders.Q)

    @property
    def kind(self) -> str:
        return "SARIMA" if self.is_seasonal else "ARIMA" if self.preprocessing.d else "ARMA"

    @property
    def label(self) -> str:
        p, q, P, Q = map(self.orders.written, FACTORS)
        preprocessing = self.preprocessing
        seasonal = f"({P},{preprocessing.D},{Q}){preprocessing.period}" if self.is_seasonal else ""
        extra = " + drift" if preprocessing.lost else " + mean"
        return f"({p},{preprocessing.d},{q}){seasonal}{extra if self.orders.constant else ''}"

    @property
    def name(self) -> str:
        """With any transform and transfer functions."""
        transform = self.preprocessing.transform
        transfers = self.preprocessing.transfers
        parts = [] if transform.lam is None else [transform.label]
        return ", ".join([self.kind + self.label, *parts, *(each.label for each in transfers)])


def whole_numbers(name: str, given: Any) -> tuple[int, ...]:
    """A caller's order, or several."""
    values = list(islice(given, 1000)) if isinstance(given, Iterable) else [given]
    if not all(
        isinstance(value, Real | np.bool_) and float(value).is_integer() for value in values
    ):
        raise SpecError(f"{name} is {given!r}. Use whole numbers.")
    return tuple(map(int, values))


def _require_season(period: int) -> None:
    if period < 2:
        raise SpecError(
            f"Seasonal terms need a period of at least 2, not {period}. "
            "Set one (12 for monthly data) or remove them."
        )
