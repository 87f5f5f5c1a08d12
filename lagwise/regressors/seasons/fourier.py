"""Seasons of any length as sine and cosine waves."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.frequency import Frequency
from lagwise.core.times import local_days
from lagwise.core.wording import number
from lagwise.regressors.spec import Season

_MONTHS_IN = {"M": 1, "Q": 3, "Y": 12}
_ADJECTIVES = {"hour": "hourly", "day": "daily", "week": "weekly", "year": "yearly"}
_DAY = pd.Timedelta(days=1)


class Wave(NamedTuple):
    length: float
    harmonic: int
    shape: str  # "sin" or "cos"

    @property
    def name(self) -> str:
        return f"season {self.length:.10g}: {self.shape} {self.harmonic}"

    def at(self, steps: np.ndarray) -> np.ndarray:
        # The remainder keeps whole-number seasons exactly periodic, so differencing cancels them.
        angle = 2 * np.pi * (steps * self.harmonic % self.length) / self.length
        return np.sin(angle) if self.shape == "sin" else np.cos(angle)


def waves(seasons: Iterable[Season]) -> list[Wave]:
    """Each wave once, under the shortest season that has it: the 7th of 168 is the 1st of 24."""
    found: dict[tuple[float, str], Wave] = {}
    for season in sorted(seasons, key=lambda season: season.length):
        for harmonic in range(1, season.harmonics + 1):
            period = round(season.length / harmonic, 9)
            for shape in ("cos",) if period == 2 else ("sin", "cos"):  # that sine is always zero
                found.setdefault((period, shape), Wave(season.length, harmonic, shape))
    return list(found.values())


def season_terms(index: pd.Index, seasons: Iterable[Season]) -> pd.DataFrame:
    found = waves(seasons)
    steps = {length: _steps(index, length) for length in {wave.length for wave in found}}
    return pd.DataFrame({wave.name: wave.at(steps[wave.length]) for wave in found}, index)


def fourier_terms(index: pd.Index, length: float, harmonics: int) -> pd.DataFrame:
    return season_terms(index, [Season(length, harmonics)])


def season_name(length: float, frequency: Frequency) -> str:
    """Such as "weekly season" or "season of 11 years"."""
    for cycle, steps in frequency.cycles:
        if abs(length / steps - 1) < 0.005:
            return f"{_ADJECTIVES.get(cycle, cycle)} season"
    return f"season of {number(length)} {frequency.unit}s"


def _steps(index: pd.Index, length: float) -> np.ndarray:
    """Counted from a fixed origin, so that a wave's value depends on the time alone."""
    if isinstance(index, pd.RangeIndex):
        return index.to_numpy() // index.step
    freq = getattr(index, "freq", None)
    if isinstance(freq, pd.offsets.Tick):
        step = pd.Timedelta(freq)
        # Days and weeks follow the local clock through daylight saving; tides do not.
        follows_clock = index.tz is None or (length * (step / _DAY)) % 1 < 1e-9
        times = index.tz_localize(None) if follows_clock else index.tz_convert(None)
        return ((times - pd.Timestamp(0).as_unit(index.unit)) // step).to_numpy()
    return _first_step(index, freq) + np.arange(len(index))


def _first_step(index: pd.Index, freq: pd.offsets.BaseOffset | None) -> int:
    if freq is None:
        return 0
    day = local_days(index[:1])[0]
    if isinstance(freq, pd.offsets.BusinessDay):
        return int(np.busday_count("1970-01-01", day, freq.weekmask or "1111100"))
    if isinstance(freq, pd.offsets.Day | pd.offsets.Week):
        return int(day.astype(int)) // (freq.n * (7 if isinstance(freq, pd.offsets.Week) else 1))
    months = _MONTHS_IN.get(freq.rule_code[0], 1) * freq.n
    return int(day.astype("datetime64[M]").astype(int)) // months
