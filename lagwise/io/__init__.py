"""From a file as people have it to a series on a regular calendar."""

from lagwise.core.limits import MAX_POINTS
from lagwise.io.choices import ReadChoices
from lagwise.io.limits import MAX_BYTES
from lagwise.io.reader import group_values, read_series, read_source
from lagwise.io.results import AmbiguousError, Control, Option, Preview, Reading
from lagwise.io.source import Source
from lagwise.io.typed import parse_number, parse_times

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
    "parse_number",
    "parse_times",
    "read_series",
    "read_source",
]
