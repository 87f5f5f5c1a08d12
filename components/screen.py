"""How a tab's analysis is being looked at. It is not saved, and not undone."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lagwise.io import Decision, Option, Source
from lagwise.reporting.charts.thinning import Window
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.planning_files import Reader
from lagwise.workspace.entry.side_file import Account
from lagwise.workspace.table.view_state import TableView


class Asking(NamedTuple):
    """A file that cannot be read until the user has made a choice."""

    source: Source
    error: Any  # the reader's, with its options or its decisions
    updating: bool
    resume: bool  # whether earlier choices on the same series come back
    for_all: bool = False  # whether the user wants every series of the file

    @property
    def options(self) -> tuple[Option, ...]:
        return getattr(self.error, "options", ())

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return getattr(self.error, "decisions", ())


class SideFileInHand(NamedTuple):
    """The last plan, stock or override file, whose columns can be given other roles."""

    read: Reader
    source: Source
    before: Analysis
    after: Analysis  # the same as `before` while there is a question
    account: Account
    question: str


@dataclass
class Screen:
    zooms: dict[str, Window | None] = field(default_factory=dict)
    selection: tuple[str, str] | None = None
    asking: Asking | None = None
    sort: str = "rank"
    first_row: int = 0
    comparing: bool | None = None  # whether step 4 shows pins, AIC and the hold-out
    season_view: str = "Season"  # which chart of the season step 1 shows
    listing: bool = False  # whether the list of analyses is open
    last: int | None = None  # how many of the latest points are checked
    totals: bool = False  # whether step 5 shows totals and targets
    question: str = "outlook"  # step 5's open tab
    scenario: int = 0
    driver: str = ""  # the column that is plotted against the series
    scatter: bool = False
    input: str = ""  # the one whose transfer function step 3 shows
    overfitting: bool = False  # whether step 5 fits the model's neighbours
    final_fit: bool = True  # whether the SARIMA's checks are of its fit on all the data
    deleting: str | None = None  # the kept analysis whose deletion awaits a second click
    recent: int = 5  # how many kept analyses are listed
    table: TableView = field(default_factory=TableView)  # the All series page
    side_file: SideFileInHand | None = None
    notice: str = ""  # on what the last action did beyond what was asked
