"""From a file as people have it to a series on a regular calendar."""

from lagwise.reading.indexed import on_calendar
from lagwise.reading.limits import MAX_BYTES, MAX_POINTS

__all__ = ["MAX_BYTES", "MAX_POINTS", "on_calendar"]
