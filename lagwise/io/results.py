"""What the reader hands back: a series, or a question."""

from dataclasses import dataclass

import pandas as pd

from lagwise.errors import ReadError
from lagwise.io.choices import ReadChoices


@dataclass(frozen=True)
class Option:
    """One alternative, with the complete choices that picking it gives."""

    label: str
    choices: ReadChoices
    example: str = ""


@dataclass(frozen=True)
class Control:
    """One guess or choice, and its alternatives."""

    key: str
    label: str
    options: tuple[Option, ...]
    selected: int | None
    primary: bool = False


@dataclass(frozen=True)
class Preview:
    """Raw rows with their row numbers. Marked cells are (index into rows, index into cells)."""

    rows: tuple[tuple[int, tuple[str, ...]], ...] = ()
    time_cells: frozenset[tuple[int, int]] = frozenset()
    value_cells: frozenset[tuple[int, int]] = frozenset()
    header_cells: frozenset[tuple[int, int]] = frozenset()


@dataclass(frozen=True, eq=False)
class Reading:
    series: pd.Series
    period: int
    frequency: str
    notes: tuple[str, ...]
    name: str
    columns: pd.DataFrame  # the other numeric columns, with any rows after the last observation
    controls: tuple[Control, ...]
    preview: Preview
    choices: ReadChoices


class AmbiguousError(ReadError):
    """The file can be read in several ways, and nothing in it says which is meant."""

    controls: tuple[Control, ...] = ()
    preview: Preview = Preview()

    def __init__(self, message: str, options: tuple[Option, ...] = (), problem: str = "") -> None:
        super().__init__(message)
        self.problem = problem or message  # without the alternatives, for a page that shows them
        self.options = options
