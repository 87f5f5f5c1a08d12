"""`auto_arima`, as `docs/api.md` describes it."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from lagwise.box_jenkins.adjusted import Recipe
from lagwise.box_jenkins.automatic import AutoSarima
from lagwise.box_jenkins.forecaster import SarimaFit
from lagwise.box_jenkins.identification import Identification
from lagwise.core.distribution import LEVELS, ForecastDistribution
from lagwise.forecasters.api import recommended_for
from lagwise.notebook.model import Predictor, checked
from lagwise.regressors.spec import Effects
from lagwise.sarima.fitted import FittedModel


class AutoArima(FittedModel):
    """The model of four times Next."""

    def __init__(self, forecaster: AutoSarima, fitted: SarimaFit, future: pd.DataFrame) -> None:
        super().__init__(fitted.estimate, fitted.adjusted.restored)
        self.forecaster = forecaster
        self._predictor = Predictor(fitted, future)
        orders = self.model.orders
        preprocessing = self.model.preprocessing
        self.order = orders.p, preprocessing.d, orders.q
        self.seasonal = orders.P, preprocessing.D, orders.Q
        self.period = preprocessing.period
        self.constant = orders.constant
        self.boxcox = preprocessing.transform.lam
        self.shift = preprocessing.transform.shift
        self.reasons = dict(fitted.reasons)
        self.adjusted: pd.Series = fitted.estimate.problem.series

    def distribution(self, horizon: int, future: Any = None) -> ForecastDistribution:  # type: ignore[override]
        return self._predictor.distribution(horizon, future)

    def forecast(
        self, h: int, levels: Iterable[float] = LEVELS, future: Any = None
    ) -> pd.DataFrame:
        """The median and calibrated bands. `.attrs` holds its `notes` and its `mean`."""
        return self._predictor.forecast(h, future, levels)


def auto_arima(
    series: Any,
    period: int | None = None,
    regressors: Any = None,
    *,
    country: str | bool | None = None,
    subdivision: str | None = None,
    events: Mapping[str, Any] | None = None,
) -> AutoArima:
    """The SARIMA that the five steps suggest, with the reason for each choice."""
    data, future = checked(series, period, regressors)
    assumptions = recommended_for(data, country, subdivision, events).assumptions
    forecaster = AutoSarima(
        Recipe(Effects(shocks=assumptions.shocks), assumptions),
        data.chosen_period,
        name="Automatic SARIMA",
    )
    fitted = forecaster.fit(data)
    family = fitted.estimate.preprocessing
    Identification(fitted.adjusted, family.period).require_useful_drivers(family)
    return AutoArima(forecaster, fitted, future)
