"""The series as every forecaster of an analysis gets it, and the fits and backtests made of it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lagwise.core import exog
from lagwise.core.findings import Finding
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.limits import LONG
from lagwise.core.memo import once, remembered
from lagwise.core.times import key_at
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import DataError, LagwiseError
from lagwise.evaluation.backtest import Backtest, backtest
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.evaluation.metrics import mase_scale
from lagwise.forecasters.api import alternatives
from lagwise.forecasters.blend import BlendFit
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.seasonal_adjustment import ADJUSTED, seasonal_adjustment
from lagwise.forecasters.structural import StructuralFit
from lagwise.regressors import Shock
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.holiday_dates import Place
from lagwise.regressors.seasons import with_season
from lagwise.regressors.shock_terms import covered
from lagwise.workspace.background.jobs import wherever_free

MOST_FOUND_SHOCKS = 12  # each costs a SARIMA a column, or a gap
NEIGHBOURS = 8  # points that show the level beside a shock
NOTABLE = 2.5  # times the usual step from one adjusted value to the next


class Forecasts:
    def __init__(
        self, series: TimeSeries, assumptions: Assumptions, pretrained: str | None
    ) -> None:
        self.series = series
        self.recommended = Recommended(assumptions, pretrained_members(pretrained))

    @once
    def forecasters(self) -> dict[str, Forecaster]:
        """All that need no choice of a model, by name: the recommended one, then each method."""
        return {each.name: each for each in (self.recommended, *alternatives(self.recommended))}

    @once
    def seasonal(self) -> TimeSeries:
        """With the season that those forecasters use."""
        return with_season(self.series)

    @once
    def recommended_fit(self) -> BlendFit:
        exog.require_useful(self.series.drivers, self.series.values)
        return self.recommended.fit(self.series)

    @remembered(8)
    def fit(self, forecaster: Forecaster) -> FittedForecaster:
        return (
            self.recommended_fit if forecaster is self.recommended else forecaster.fit(self.series)
        )

    def origins(self, horizon: int, count: int | None, span: int | None) -> tuple[int, ...]:
        return choose_origins(self.seasonal, horizon, count, span)

    @remembered(24)
    def backtest(self, forecaster: Forecaster, origins: tuple[int, ...], horizon: int) -> Backtest:
        found = wherever_free(partial(backtest, forecaster, self.series, origins, horizon))
        return replace(found, scale=self.mase_scale)

    @once
    def mase_scale(self) -> float:
        """One for every table of the analysis, so that their figures compare."""
        return mase_scale(self.series.array, self.seasonal.period)

    @once
    def _findings(self) -> StructuralFit | None:
        """None where the recommended forecast is refused; the five steps then go on without it."""
        try:
            return self.recommended_fit.lead
        except LagwiseError:
            return None

    @property
    def place(self) -> Place | None:
        """Whose holidays the series follows, as the user says or as its values show."""
        if self.recommended.assumptions.place is not None:
            return self.recommended.assumptions.place or None
        adjustment = self._findings and self._findings.adjustment
        return adjustment.model.terms.place if adjustment else None

    @once
    def seasonal_adjustment(self) -> pd.DataFrame:
        table = seasonal_adjustment(self.recommended_fit.lead)
        if table is None or np.allclose(table[ADJUSTED], table["Value"], 1e-9, 0, equal_nan=True):
            raise DataError("The series shows no season or calendar effect to take out.")
        return table

    @once
    def set_aside(self) -> tuple[Finding, ...]:
        return self._findings.findings if self._findings else ()

    def explains(self, shock: Shock) -> bool:
        """Whether seasons and holidays account for it, as for a peak that comes every year."""
        if not (self._findings and (adjustment := self._findings.adjustment)):
            return False
        rest = pd.Series(adjustment.model.irregular)
        inside = covered(shock, adjustment.series.index)
        if not inside.any():
            return False
        first = int(inside.argmax())
        during = rest[inside].iloc[: NEIGHBOURS if shock.kind == "shift" else None]
        step = during.mean() - rest.iloc[max(first - NEIGHBOURS, 0) : first].mean()
        return bool(abs(step) < NOTABLE * rest.diff().abs().median())

    @once
    def found_shocks(self) -> tuple[Shock, ...]:
        """The latest of what the recommended forecast sets aside, as a SARIMA takes it."""
        if not (self._findings and (adjustment := self._findings.adjustment)):
            return ()
        index, history = self.series.index, adjustment.series.index
        spans = [
            ("ignore" if self.series.values[x.times[0]] == 0 else x.kind, x.times[0], x.times[-1])
            for x in self.set_aside
            if not x.is_kept and x.kind != "stopped"
        ]
        shocks = []
        for kind, *ends in spans[-MOST_FOUND_SHOCKS:]:
            first, last = index.get_indexer(ends)
            if first < len(index) - LONG:  # too long ago to matter
                continue
            start, end = key_at(index, first), key_at(index, last)
            if kind == "shift":
                shocks.append(Shock("shift", start))
            # A column is cheaper than a gap, which a long season makes the filter pay for dearly.
            elif kind != "ignore" and (first == last or self.series.period > 12):
                shocks.append(Shock("one-off", start, end if last > first else None))
            else:
                shocks.append(Shock("ignore", start, end))
        before = self.series.values.loc[: history[0]].iloc[:-1]
        if before.count() and not before.any():
            shocks.append(Shock("ignore", key_at(index, 0), key_at(index, len(before) - 1)))
        return tuple(shocks)
