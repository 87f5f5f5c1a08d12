"""From what size on a planner wants to see a series."""

from dataclasses import dataclass

from lagwise.errors import SpecError


@dataclass(frozen=True)
class Thresholds:
    """Each is in percent. None turns its check off."""

    interval: float | None = 99.0
    bias: float | None = 20.0
    revision: float | None = 25.0
    year_on_year: float | None = 50.0

    def __post_init__(self) -> None:
        given = [each for each in vars(self).values() if each is not None]
        if not all(isinstance(each, int | float) and 0 < each < 1e9 for each in given):
            raise SpecError("A threshold is a percentage above 0. Leave it empty to turn it off.")
        if not 50 <= (self.interval or 50) < 100:
            raise SpecError("The interval's level must be from 50 to under 100 percent.")
