"""The public name of `lagwise.core.frequency`."""

from lagwise.core.frequency import Frequency, frequency_named

__all__ = ["Frequency", "frequency_named"]
