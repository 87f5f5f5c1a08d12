"""A table's pooled forecasts, weighed and calibrated once for all its series.

A few backtests of one series are mostly noise, so both come from origins that all series share:
the members learn from the periods before those, and are scored on what followed.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from lagwise.core import amounts, mixture
from lagwise.core.memo import once, remembered
from lagwise.core.threads import one_thread
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import LagwiseError
from lagwise.evaluation.cross_validation import choose_origins, windows
from lagwise.forecasters.blend import quantile_loss
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.structural import Structural
from lagwise.forecasters.weights import blend_weights
from lagwise.pooling.features import cycle_of
from lagwise.pooling.learning import Learning, TableForecaster
from lagwise.pooling.matrix import Matrix
from lagwise.pooling.member import Pooled, Ready

ORIGINS = 3
SHARES = np.linspace(0, 0.9, 10)  # that a member may get
USUAL_SHARE, SHARE_DEVIATION = 0.55, 0.2  # the prior of that
WIDTHS = np.linspace(0.7, 1.3, 13)  # factors on the blend's bands
WIDTH_DEVIATION = 0.12  # of their prior, around 1
MOST_FITS, FITTED_PERIODS = 32, 40_000  # of series' own models, for the weights
CALIBRATING_STEPS = 8_000
_LOW, _HIGH = np.searchsorted(mixture.SHARES, [0.1, 0.9])


class Tuning(NamedTuple):
    share: float = USUAL_SHARE  # of a member, against a series' own model
    stretch: tuple[float, float] = (1.0, 1.0)  # of its lower and its upper bands
    width: float = 1.0  # of the blend's bands


class Trial(NamedTuple):
    """One series at one origin."""

    own: np.ndarray  # the quantiles of its own model
    other: np.ndarray  # those of a member that learnt from the table
    actual: np.ndarray

    def blend(self, share: float) -> np.ndarray:
        return self.own + share * (self.other - self.own)

    def held(self, share: float, width: float) -> float:
        """The share of the actual values inside the blend's 80% band."""
        band = mixture.stretched(self.blend(share), width, width)[[_LOW, _HIGH]]
        low, high = amounts.in_whole_items(band, amounts.grain(self.own.ravel()))
        is_inside = (low <= self.actual) & (self.actual <= high)
        return float(is_inside[~np.isnan(self.actual)].mean())


class Pool:
    """`series_of` gives a row as its own forecaster gets it."""

    def __init__(
        self,
        matrix: Matrix,
        recommended: Recommended,
        members: Sequence[TableForecaster],
        series_of: Callable[[int], TimeSeries],
    ) -> None:
        self.matrix, self._recommended = matrix, recommended
        self._members, self._series_of = members, series_of

    @once
    def _learning(self) -> Learning:
        return Learning(self.matrix, self.matrix.periods, self._recommended.assumptions)

    @one_thread
    def forecaster(self, row: int) -> Pooled:
        matrix, members, width = self.matrix, [], 1.0
        chunk, place = divmod(row, matrix.chunks[0].stop)
        for method, tuning in zip(self._members, self._tuning, strict=True):
            if tuning.share and np.isfinite(table := self._tables(method, chunk)[place]).all():
                table = mixture.stretched(table, *tuning.stretch)
                ready = Ready(
                    method.name, method.description, table, matrix.calendar[matrix.periods - 1]
                )
                members.append(Member(ready, tuning.share / (1 - tuning.share)))
                width = tuning.width
        own = replace(self._recommended, assumptions=self._learning.assumptions_for(row))
        return Pooled(own, tuple(members), width)

    @remembered(2)
    def _tables(self, method: TableForecaster, chunk: int) -> np.ndarray:
        rows = np.arange(len(self.matrix))[self.matrix.chunks[chunk]]
        return method.tables(self._learning, rows, [self.matrix.periods])[0]

    @once
    def _tuning(self) -> list[Tuning]:
        matrix = self.matrix
        blank = matrix.series(np.zeros(matrix.periods))
        if not (shared := choose_origins(blank, matrix.horizon, ORIGINS)):
            return [Tuning(share=0.0)] * len(self._members)
        learning, found = Learning(matrix, shared[0], self._recommended.assumptions), []
        rows = np.sort(np.random.default_rng(0).permutation(len(matrix))[: MOST_FITS * 4])
        cuts = self._tuning_cuts(shared[0], CALIBRATING_STEPS // (len(rows) * matrix.horizon))
        actual = np.array([windows(matrix.values[row], cuts, matrix.horizon) for row in rows])
        actual = actual.swapaxes(0, 1)
        for method in self._members:
            tables = method.tables(learning, rows, cuts.tolist())
            if np.isnan(tables).all():
                found.append(Tuning(share=0.0))
                continue
            stretch = _calibration(tables, actual)
            own = self._own_forecasts(learning, tuple(rows.tolist()), tuple(cuts.tolist()))
            trials = [
                Trial(table, mixture.stretched(tables[at], *stretch), actual[at])
                for at, table in own.items()
                if np.isfinite(actual[at]).any() and np.isfinite(tables[at]).all()
            ]
            share = _share(trials)
            found.append(Tuning(share, stretch, _width(trials, share)))
        return found

    def _tuning_cuts(self, first: int, count: int) -> np.ndarray:
        """Back from the last, at the same time of the day or week as the table's end."""
        matrix = self.matrix
        unit = cycle_of(matrix) if matrix.frequency.days < 2 else 1
        last = matrix.periods - math.ceil(matrix.horizon / unit) * unit
        if last < first:
            return np.array([first])
        every = np.arange(last, first - 1, -unit)
        return every[:: max(len(every) // max(count, ORIGINS), 1)][: max(count, ORIGINS)]

    @remembered(1)
    def _own_forecasts(
        self, learning: Learning, rows: tuple[int, ...], cuts: tuple[int, ...]
    ) -> dict[tuple[int, int], np.ndarray]:
        """Of a sample of the series at a sample of the cuts, by the places of the two."""
        matrix, found = self.matrix, {}
        count = int(np.clip(FITTED_PERIODS // matrix.periods, ORIGINS, MOST_FITS))
        for drawn in np.random.default_rng(0).permutation(len(rows) * len(cuts))[:count].tolist():
            at, place = divmod(drawn, len(rows))
            with suppress(LagwiseError):
                series = self._series_of(rows[place])
                seen = int(series.index.searchsorted(matrix.calendar[cuts[at] - 1], "right"))
                if 0 < seen < len(series):
                    fitted = Structural(learning.assumptions_for(rows[place])).fit(series[:seen])
                    future: pd.DataFrame = series.drivers.iloc[seen:]
                    found[at, place] = fitted.forecast(matrix.horizon, future).quantiles
        return found


def _calibration(tables: np.ndarray, actual: np.ndarray) -> tuple[float, float]:
    """The factors on the lower and the upper band with the least pinball loss at 10% and 90%.

    That is a quantile of the errors over the bands' widths.
    """
    middle = tables[:, :, mixture.MIDDLE]
    factors = []
    for edge in (_LOW, _HIGH):
        width = tables[:, :, edge] - middle
        is_known = np.isfinite(actual + width) & (width != 0)
        ratios = (actual - middle)[is_known] / width[is_known]
        factors.append(np.quantile(ratios, 0.9) if len(ratios) else 1.0)
    low, high = np.clip(factors, 0.5, 2).tolist()
    return low, high


def _share(trials: Sequence[Trial]) -> float:
    """Its posterior mean. A forecast of h steps counts as √h sightings of a Laplace loss."""
    prior = np.exp(-(((SHARES - USUAL_SHARE) / SHARE_DEVIATION) ** 2) / 2)
    losses = np.array([quantile_loss(x.blend(share), x.actual) for x in trials for share in SHARES])
    losses = losses.reshape(-1, len(SHARES))
    sightings = np.sqrt([len(each.actual) for each in trials]) * losses.all(axis=1)
    return float(blend_weights(prior, losses, sightings) @ SHARES)


def _width(trials: Sequence[Trial], share: float) -> float:
    """The posterior mean of the factor at which the blend's 80% band holds 80%, ends included."""
    logs = -(((WIDTHS - 1) / WIDTH_DEVIATION) ** 2) / 2
    if trials:
        held = np.mean([[each.held(share, width) for width in WIDTHS] for each in trials], axis=0)
        sightings = sum(np.sqrt(len(each.actual)) for each in trials)
        logs -= sightings * (held - 0.8) ** 2 / (2 * 0.8 * 0.2)
    return float(special.softmax(logs) @ WIDTHS)
