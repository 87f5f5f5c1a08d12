"""The series as every forecaster of an analysis gets it, and the fits and backtests made of it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lagwise.box_jenkins.adjusted import AdjustedSeries, Recipe
from lagwise.core import exog
from lagwise.core.findings import EFFECT_COLUMNS, Finding
from lagwise.core.forecaster import FittedForecaster, Forecaster
from lagwise.core.memo import once, remembered
from lagwise.core.timeseries import TimeSeries
from lagwise.errors import DataError, LagwiseError
from lagwise.evaluation.backtest import Backtest, backtest
from lagwise.evaluation.metrics import mase_scale
from lagwise.forecasters.api import alternatives
from lagwise.forecasters.blend import BlendFit
from lagwise.forecasters.pretrained import pretrained_members
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.seasonal_adjustment import ADJUSTED, seasonal_adjustment
from lagwise.forecasters.structural import StructuralFit
from lagwise.regressors.adjustment import Assumptions
from lagwise.regressors.calendar.holidays import Place
from lagwise.regressors.seasons.period import with_season
from lagwise.workspace.background.jobs import wherever_free
from lagwise.workspace.steps.stage import Stage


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
        if (said := self.recommended.assumptions.place) is not None:
            return said or None
        adjustment = self._findings and self._findings.adjustment
        return adjustment.model.terms.place if adjustment else None

    @once
    def seasonal_adjustment(self) -> pd.DataFrame:
        table = seasonal_adjustment(self.recommended_fit.lead)
        if table is None or np.allclose(table[ADJUSTED], table["Value"], 1e-9, 0, equal_nan=True):
            raise DataError("The series shows no season or calendar effect to take out.")
        return table

    @once
    def findings(self) -> tuple[Finding, ...]:
        return self._findings.findings if self._findings else ()

    @property
    def effects(self) -> pd.DataFrame:
        """Of each driver, event and holiday."""
        return self._findings.effects if self._findings else pd.DataFrame(columns=EFFECT_COLUMNS)

    @remembered(4)
    def stage(self, recipe: Recipe, period: int) -> Stage:
        """The five steps read the estimate that the recommended forecast has made."""
        return Stage(AdjustedSeries(recipe, self.series, self._findings), period)
