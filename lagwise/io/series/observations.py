"""The dated rows of one series, before they are put on a calendar."""

from dataclasses import dataclass, replace

import numpy as np

from lagwise.core.calendars import Floats, Ints, Mask
from lagwise.io.wording import listed, time_text


@dataclass(frozen=True, eq=False)
class Observations:
    rows: Ints  # in the table
    row_numbers: Ints  # in the file
    times: Ints
    offsets: Ints
    values: Floats  # NaN in rows that hold only other columns

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.values)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Mask | Ints) -> "Observations":
        return Observations(**{name: array[which] for name, array in vars(self).items()})

    def shifted(self, shift: Ints) -> "Observations":
        return replace(self, times=self.times + shift)

    def cited(self, which: Mask) -> str:
        """Rows with their times: "row 7 (2020-03-14), row 9 (2020-03-21)"."""
        pairs = zip(self.row_numbers[which], self.times[which], strict=True)
        return listed((f"row {row} ({time_text(time)})" for row, time in pairs), int(which.sum()))
