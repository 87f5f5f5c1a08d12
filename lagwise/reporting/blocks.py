"""What a section is made of. The page, the HTML report and the workbook each draw these."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from lagwise.errors import LagwiseError
from lagwise.reporting.charts.drawing import Chart
from lagwise.sarima.tables import Rows
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.key_figures import KeyFigure


class Column(NamedTuple):
    header: str
    cell: Callable[[pd.Series], str]  # from a row of the frame


def column(header: str, name: str | None = None, show: Callable[[Any], str] = str) -> Column:
    """One that shows the frame's column of that name, or else of that header in lower case."""
    return Column(header, lambda row: show(row[name or header.lower()]))


@dataclass(frozen=True, eq=False)
class Table:
    """Programs get its `frame`, as CSV or as a sheet. People read its `columns`."""

    title: str
    frame: pd.DataFrame
    columns: Sequence[Column]
    note: str = ""
    is_wordy: bool = False  # its cells are sentences

    @classmethod
    def of_text(cls, title: str, rows: Sequence[Sequence[str]], note: str = "") -> "Table":
        """From rows of text, the header first."""
        columns = [Column(header, itemgetter(at)) for at, header in enumerate(rows[0])]
        return cls(title, pd.DataFrame(rows[1:]), columns, note)

    def rows(self, most: int | None = None) -> Rows:
        """As text, the header first."""
        shown = self.frame.iloc[:most].astype(object)  # so that whole numbers stay whole in a row
        body = ([each.cell(row) for each in self.columns] for _, row in shown.iterrows())
        return [[each.header for each in self.columns], *body]

    def remarks(self, most: int) -> str:
        if len(self.frame) <= most:
            return self.note
        return f"{self.note} These are the first {most} of {len(self.frame):,} rows.".lstrip()


class Figures(NamedTuple):
    members: Sequence[KeyFigure]


class Bullets(NamedTuple):
    sentences: Sequence[str]
    title: str = ""


class Callout(NamedTuple):
    sentence: str


Block = str | Callout | Bullets | Figures | Table | Chart  # a string is a paragraph


Blocks = Iterator[Block | None]

SheetRows: TypeAlias = Table | pd.DataFrame | None


def frame_of(sheet: SheetRows) -> pd.DataFrame | None:
    return sheet.frame if isinstance(sheet, Table) else sheet


@dataclass(frozen=True)
class Section:
    """Its functions all take the `subject`, which is None for an analysis that has no such one."""

    title: str
    subject: Callable[[Analysis], Any]
    parts: Sequence[Callable[[Any], Block | Blocks | None]] = ()
    sheets: Mapping[str, Callable[[Any], SheetRows]] = field(default_factory=dict)

    def blocks(self, analysis: Analysis) -> list[Block]:
        """A part that the data do not allow is replaced by the reason."""
        subject = self.subject(analysis)
        found = list[Block | None]()
        for part in self.parts if subject else ():
            try:
                made = part(subject)
                found.extend(made if isinstance(made, Iterator) else [made])
            except LagwiseError as error:
                found.append(str(error))
        return [each for each in found if each]

    def frames(self, analysis: Analysis) -> dict[str, pd.DataFrame]:
        subject = self.subject(analysis)
        found = {}
        for name, make in self.sheets.items() if subject else ():
            try:
                if (frame := frame_of(make(subject))) is not None:
                    found[name] = frame
            except LagwiseError as error:
                found[name] = pd.DataFrame({"not available": [str(error)]})
        return found
