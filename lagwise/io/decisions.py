"""The reader's account of its work, as data: notes, decisions and open questions.

Each stage of the reader is a generator, a `Stage`. It yields its findings as it goes and returns
its result, so that what was decided before an error is known too.
"""

from collections.abc import Generator, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from lagwise.errors import ReadError
from lagwise.io.choices import ReadChoices
from lagwise.io.preview import CellsInUse
from lagwise.io.wording import listed


@dataclass(frozen=True)
class Option:
    """One answer to a question: the fields that it changes, and the complete choices after that."""

    changes: Mapping[str, Any]
    choices: ReadChoices
    example: str = ""

    @property
    def label(self) -> str:
        """The changes as users of the API give them."""
        return " with ".join(_argument(name, value) for name, value in self.changes.items())


@dataclass(frozen=True)
class Decision:
    """The value that one field of the choices took, guessed or given, and those it could take.

    For "time", None stands for no dates. For "where", it stands for all rows.
    """

    field: str
    value: Any
    alternatives: Mapping[Any, str]  # each with an example of its outcome
    is_open: bool = False  # no value was settled on
    column: str = ""  # that "where" filters
    is_key: bool = False  # that column tells stacked series apart

    def options(self, choices: ReadChoices) -> tuple[Option, ...]:
        return tuple(self._option(choices, *each) for each in self.alternatives.items())

    def _option(self, choices: ReadChoices, value: Any, example: str) -> Option:
        changes: dict[str, Any] = {self.field: value}
        implied: dict[str, Any] = {}
        if self.field == "sheet":  # Another sheet has other columns.
            implied = dict.fromkeys(("time", "value", "where", "header_row", "across"))
        elif self.field == "time":
            changes = changes if value else {"no_dates": True}
            implied = dict.fromkeys({"time", "no_dates", "date_order"} - set(changes))
        elif self.field == "where":
            changes = {"where": (self.column, value)}
            kept = [p for p in choices.where if str(p[0]).casefold() != self.column.casefold()]
            implied = {"where": kept if value is None else [*kept, (self.column, value)]}
            if value is None and self.is_key:
                implied["aggregate"] = choices.aggregate or "sum"
        return Option(changes, replace(choices, **changes | implied), example)


Result = TypeVar("Result")
Stage = Generator[str | Decision | CellsInUse, None, Result]  # a string is a note


class AmbiguousError(ReadError):
    """The file can be read in several ways, and nothing in it says which is meant."""

    def __init__(self, message: str, options: tuple[Option, ...] = (), problem: str = "") -> None:
        super().__init__(message)
        self.problem = problem or message  # without the alternatives, for a page that shows them
        self.options = options


def question(problem: str, options: tuple[Option, ...]) -> AmbiguousError:
    named = listed((option.label for option in options), len(options))
    return AmbiguousError(f"{problem} Choose one: {named}.", options, problem)


def decided(field: str, value: Any, alternatives: Iterable[Any] = (False, True)) -> Decision:
    """A decision that is open while its value is None. A mapping gives examples."""
    examples = alternatives if isinstance(alternatives, dict) else dict.fromkeys(alternatives, "")
    return Decision(field, value, examples, is_open=value is None)


def _argument(name: str, value: Any) -> str:
    if name == "where":
        name = f"where {value[0]}"
        value = value[1]
    return f'{name}="{value}"' if isinstance(value, str) else f"{name}={value}"
