"""From a file as people have it to a series on a regular calendar."""

from lagwise.reading.choices import ReadChoices
from lagwise.reading.indexed import on_calendar
from lagwise.reading.limits import MAX_BYTES, MAX_POINTS
from lagwise.reading.reader import group_values, read_series, read_source
from lagwise.reading.results import AmbiguousError, Control, Option, Preview, Reading
from lagwise.reading.source import Source

__all__ = [
    "MAX_BYTES",
    "MAX_POINTS",
    "AmbiguousError",
    "Control",
    "Option",
    "Preview",
    "ReadChoices",
    "Reading",
    "Source",
    "group_values",
    "on_calendar",
    "read_series",
    "read_source",
]
