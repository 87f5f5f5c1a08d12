"""From a file as people have it to one series, or a panel of them, on a regular calendar."""

from lagwise.core.limits import MAX_POINTS
from lagwise.io.choices import ReadChoices
from lagwise.io.decisions import AmbiguousError, Decision, Option
from lagwise.io.limits import MAX_BYTES, MAX_PANEL_BYTES
from lagwise.io.panel import read_panel
from lagwise.io.preview import Preview
from lagwise.io.reader import Reading, read_series, read_source
from lagwise.io.series.long_table import Panel
from lagwise.io.source import Source
from lagwise.io.typed import parse_number, parse_times

__all__ = [
    "MAX_BYTES",
    "MAX_PANEL_BYTES",
    "MAX_POINTS",
    "AmbiguousError",
    "Decision",
    "Option",
    "Panel",
    "Preview",
    "ReadChoices",
    "Reading",
    "Source",
    "parse_number",
    "parse_times",
    "read_panel",
    "read_series",
    "read_source",
]
