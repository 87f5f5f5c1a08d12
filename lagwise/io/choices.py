"""What a user can say about how to read a file."""

from dataclasses import asdict, dataclass, fields
from typing import Any, get_args

from lagwise.core.calendars import DAY_NAMES
from lagwise.core.frequency import frequency_named
from lagwise.errors import ReadError

ColumnRef = str | int  # a header, or a position from 1

AGGREGATES = ("sum", "mean", "first", "last")
DATE_ORDERS = ("day-first", "month-first", "year-first", "year-span", "year-quarter", "year-week")
YEARLESS_ORDERS = ("day-month", "month-day")
ALL_ORDERS = (*DATE_ORDERS, *YEARLESS_ORDERS)
SEPARATORS = (",", ";", "\t", "|", " ", "")
ABSENT = ("zero", "gap")
CENTURIES = (1800, 1900, 2000)

_ALLOWED: dict[str, tuple[Any, ...]] = {
    "aggregate": AGGREGATES,
    "date_order": ALL_ORDERS,
    "decimal": (".", ","),
    "separator": SEPARATORS,
    "century": CENTURIES,
    "absent": ABSENT,
    "fiscal_day": DAY_NAMES,
}


@dataclass(frozen=True)
class ReadChoices:
    """A user's say in how a file is read. Each field overrules one guess, unless it is None."""

    sheet: str | int | None = None
    time: ColumnRef | None = None
    value: ColumnRef | None = None
    where: tuple[tuple[ColumnRef, str], ...] = ()  # keep rows whose column holds the text
    aggregate: str | None = None
    frequency: str | None = None
    date_order: str | None = None
    century: int | None = None  # of the first two-digit year
    decimal: str | None = None
    keep_partial: bool | None = None  # part-filled first and last periods
    keep_far_dates: bool | None = None  # a few dates far from all others
    keep_sentinels: bool | None = None  # -999 and the like
    no_dates: bool | None = None
    across: bool | None = None  # whether time runs across the columns
    header_row: int | None = None  # 0: there is no header
    separator: str | None = None
    encoding: str | None = None
    absent: str | None = None  # what a period without a row is
    fiscal_day: str | None = None  # the weekday by which 4-4-5 months are dated

    def __post_init__(self) -> None:
        object.__setattr__(self, "where", _as_pairs(self.where))
        for field in fields(self):
            if field.name != "where":
                _check(field.name, getattr(self, field.name), get_args(field.type))
        if self.frequency is not None:
            frequency_named(self.frequency)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise ReadError(
                f"There is no encoding {self.encoding!r}. Use a name such as utf-8 or cp1252."
            ) from None

    def to_json(self) -> dict[str, Any]:
        """The choices that were made, as JSON values."""
        values = asdict(self) | {"where": [list(pair) for pair in self.where] or None}
        return {name: value for name, value in values.items() if value is not None}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "ReadChoices":
        if not isinstance(values, dict):
            raise ReadError("The reading choices are damaged. Load the data file again.")
        known = [field.name for field in fields(cls)]
        for name in values:
            if name not in known:
                raise ReadError(f"{name!r} is not a reading choice. Use {', '.join(known)}.")
        return cls(**values)


def _check(name: str, value: Any, types: tuple[type, ...]) -> None:
    if type(value) not in types and not (isinstance(value, str) and str in types):
        expected = " or ".join(kind.__name__ for kind in types[:-1])
        raise ReadError(f"The reading choice {name} cannot be {value!r}. Give a {expected}.")
    if value is not None and name in _ALLOWED and value not in _ALLOWED[name]:
        allowed = ", ".join(map(repr, _ALLOWED[name]))
        raise ReadError(f"The reading choice {name} cannot be {value!r}. Use one of {allowed}.")


def _as_pairs(where: Any) -> tuple[tuple[ColumnRef, str], ...]:
    pairs = list(where.items()) if isinstance(where, dict) else () if where is None else where
    if not isinstance(pairs, list | tuple) or not all(map(_is_pair, pairs)):
        raise ReadError(f"where cannot be {where!r}. Give columns and texts: {{'Store': '1'}}.")
    return tuple((column, str(text)) for column, text in pairs)


def _is_pair(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str | int)
