"""What the user adds to a model, apart from any data."""

import math
from dataclasses import dataclass, replace

from lagwise.core.times import parse_key
from lagwise.errors import SpecError
from lagwise.regressors.calendar.holidays import Place, place_of
from lagwise.regressors.components import TRADING_DAYS

SHOCK_KINDS = ("one-off", "shift", "ignore")
MAX_LAG = 10_000
MAX_HARMONICS = 30


@dataclass(frozen=True)
class Driver:
    """Another column of the file, `lag` steps earlier."""

    column: str
    lag: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.lag, int) or not 0 <= self.lag <= MAX_LAG:
            raise SpecError(
                f"The lag of {self.column} is {self.lag!r}. "
                f"Use a whole number of steps from 0 to {MAX_LAG:,}."
            )


@dataclass(frozen=True)
class Shock:
    """A one-off or an ignored stretch runs from `start` to `end`; a shift lasts for good."""

    kind: str
    start: str
    end: str | None = None
    label: str = ""

    def __post_init__(self) -> None:
        if self.kind not in SHOCK_KINDS:
            raise SpecError(f"A shock's kind is {self.kind!r}. Use one-off, shift or ignore.")
        start = parse_key(self.start)
        if self.end is None:
            return
        end = parse_key(self.end)
        if self.kind == "shift":
            raise SpecError("A level shift has no end. For a stretch that ends, mark a one-off.")
        try:
            in_order = start <= end
        except TypeError:
            raise SpecError(
                f"The stretch from {self.start} to {self.end} mixes two ways to write a time. "
                "Write both ends alike."
            ) from None
        if not in_order:
            raise SpecError(
                f"The stretch from {self.start} to {self.end} runs backwards. Swap them."
            )


@dataclass(frozen=True)
class Season:
    """A season of `length` steps, drawn by that many sine and cosine pairs."""

    length: float
    harmonics: int

    def __post_init__(self) -> None:
        if not isinstance(self.length, int | float) or not 2 <= self.length < math.inf:
            raise SpecError(f"A season's length is {self.length!r}. Use 2 steps or more.")
        most = most_harmonics(self.length)
        if not isinstance(self.harmonics, int) or not 1 <= self.harmonics <= most:
            raise SpecError(
                f"The season of {self.length:g} steps has {self.harmonics!r} harmonics. "
                f"Use a whole number from 1 to {most}."
            )


def most_harmonics(length: float) -> int:
    """A wave of under two steps cannot be told from a longer one."""
    return min(int(length // 2), MAX_HARMONICS)


@dataclass(frozen=True)
class Calendar:
    country: str | None = None  # an ISO code, for its public holidays
    easter: bool = False
    month_length: bool = False
    trading_days: bool = False
    subdivision: str | None = None  # the code of a region of the country

    def __post_init__(self) -> None:
        if self.subdivision and not self.country:
            raise SpecError(f"The region {self.subdivision!r} has no country. Give that too.")
        if self.country is not None:
            for name, code in place_of(self.country, self.subdivision)._asdict().items():
                object.__setattr__(self, name, code)

    @property
    def place(self) -> Place | None:
        return Place(self.country, self.subdivision) if self.country else None

    @property
    def components(self) -> list[str]:
        """Those of the structural model that these columns stand in for."""
        chosen = {"Easter": self.easter, TRADING_DAYS: self.trading_days or self.month_length}
        return [name for name, is_chosen in chosen.items() if is_chosen]

    def __bool__(self) -> bool:
        return bool(self.country or self.easter or self.month_length or self.trading_days)


@dataclass(frozen=True)
class FutureValue:
    """Scenario 0 overrides the file's rows after the last observation; 1 overrides scenario 0."""

    scenario: int
    column: str
    time: str
    value: float

    def __post_init__(self) -> None:
        check_scenario(self.scenario)
        parse_key(self.time)
        if not isinstance(self.value, int | float) or not math.isfinite(self.value):
            raise SpecError(
                f"The value of {self.column} for {self.time} is {self.value!r}. Use a number."
            )


def check_scenario(scenario: int) -> None:
    if scenario not in (0, 1):
        raise SpecError(f"The scenario is {scenario!r}. Use 0 for the main one or 1 for the other.")


@dataclass(frozen=True)
class Effects:
    drivers: tuple[Driver, ...] = ()
    calendar: Calendar = Calendar()
    shocks: tuple[Shock, ...] = ()
    seasons: tuple[Season, ...] = ()
    future: tuple[FutureValue, ...] = ()

    def __post_init__(self) -> None:
        if len(set(self.drivers)) < len(self.drivers):
            raise SpecError("A driver is given twice with the same lag. Remove one.")
        if len({season.length for season in self.seasons}) < len(self.seasons):
            raise SpecError("Two seasons have the same length. Remove one.")

    @property
    def without_drivers(self) -> "Effects":
        return replace(self, drivers=())

    def __bool__(self) -> bool:
        return bool(self.drivers or self.calendar or self.shocks or self.seasons)
