"""Small SARIMA models, averaged by Akaike weights within each transform and differencing."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lagwise.core.distribution import LocationScale
from lagwise.core.forecaster import FittedForecaster, Hindcasts
from lagwise.core.series import difference
from lagwise.core.timeseries import TimeSeries
from lagwise.core.transform import RUNAWAY, Transform
from lagwise.errors import FitError, LagwiseError
from lagwise.forecasters.innovations import require_observations
from lagwise.forecasters.sarima_predictions import past_predictions, widened_prediction
from lagwise.sarima.candidates import LONGEST_SEASONAL_MA, small_orders
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Preprocessing
from lagwise.stats.seasonality import suggest_seasonal_difference
from lagwise.stats.unit_roots import ALPHA, kpss_p

NEGLIGIBLE = 7.0  # a model this far behind in AICc has 3% of the best one's weight
MOST_AVERAGED = 6
LONGEST_SEASONAL_AR = 12  # beyond it, seasonal AR terms triple the time and add little
RECENT = 500  # points
CLEARLY_WORSE = 1.2  # the log or a difference is left out if it makes errors so much larger


class SarimaAverage:
    name = "SARIMA average"
    description = "Small SARIMA models of the levels and the changes, averaged by how well they fit"

    def fit(self, series: TimeSeries) -> "SarimaAverageFit":
        require_observations(series, 8)
        if series.period > LONGEST_SEASONAL_MA:
            raise FitError("The season is too long for SARIMA terms.")
        values = series.filled[-RECENT:]
        unit = float(np.abs(values).max()) or 1.0  # so that no mean of logs depends on units
        return SarimaAverageFit(series, unit, _averages(values / unit, series.period))


@dataclass(frozen=True, eq=False)
class SarimaAverageFit(FittedForecaster):
    """The forecast is the median of the averages."""

    series: TimeSeries
    unit: float
    averages: list[tuple[Estimate, ...]]  # each with the models that AICc cannot rule out

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> LocationScale:
        ahead = {each: _akaike_mean(each, horizon) for each in dict.fromkeys(self.averages)}
        psi = min(self.averages, key=lambda each: each[0].model.preprocessing.d)[0].psi(horizon)
        index, floor = self.series.future_index(horizon), self.series.floor
        return LocationScale(index, Transform(), *self._combined(ahead), psi, floor=floor)

    def hindcasts(self, cuts: np.ndarray, horizon: int) -> Hindcasts:
        """The best model alone stands for each average."""
        cuts = cuts - max(len(self.series) - RECENT, 0)
        past = {each: past_predictions(each[0], cuts, horizon) for each in set(self.averages)}
        return self._combined(past)

    def _combined(self, found: dict[tuple[Estimate, ...], Hindcasts]) -> Hindcasts:
        is_log = np.array([each[0].model.preprocessing.transform.is_log for each in self.averages])
        centres, deviations = (
            np.array([found[each][at] for each in self.averages]) for at in (0, 1)
        )
        ceiling = RUNAWAY * np.max(centres[~is_log], axis=0, initial=1.0)
        centres[is_log] = np.exp(np.minimum(centres[is_log], np.log(ceiling)))
        centre = np.median(centres, axis=0)
        deviations[is_log] *= np.abs(centre)
        return Hindcasts(self.unit * centre, self.unit * np.sqrt(np.mean(deviations**2, axis=0)))


def _akaike_mean(estimates: tuple[Estimate, ...], horizon: int) -> Hindcasts:
    """With the best model's deviation, in transformed units."""
    centre, deviation = widened_prediction(estimates[0], horizon)
    centres = [centre, *(each.predict(horizon)[0] for each in estimates[1:])]
    weights = np.array([math.exp((estimates[0].score - each.score) / 2) for each in estimates])
    return Hindcasts(weights @ centres / weights.sum(), deviation)


def _averages(values: np.ndarray, period: int) -> list[tuple[Estimate, ...]]:
    """With and without the log, and a difference. That counts twice if KPSS calls for it."""
    series = pd.Series(values)
    transforms = [Transform(), Transform(0.0)] if values.min() > 0 else [Transform()]
    D = suggest_seasonal_difference(pd.Series(transforms[-1].apply(values)), period).value
    wanted, fitted = [], {}
    for transform in transforms:
        is_stationary = not kpss_p(difference(transform.apply(values), 0, D, period)) < ALPHA
        differences = (0, 1) if is_stationary else (0, 1, 1)
        wanted += [Preprocessing(transform, d, D, period) for d in differences]
    for preprocessing in dict.fromkeys(wanted):
        with suppress(LagwiseError):
            fitted[preprocessing] = _plausible(PreparedSeries(series, preprocessing))
    if not fitted:  # differencing left too little, or nothing that varies
        return [_plausible(PreparedSeries(series, Preprocessing(d=1)))]
    errors = {each: _typical_error(found[0]) for each, found in fitted.items()}
    return [fitted[each] for each in wanted if each in fitted and not _is_overdone(each, errors)]


def _is_overdone(family: Preprocessing, errors: dict[Preprocessing, float]) -> bool:
    """Whether the errors are clearly smaller without its log or its difference."""
    plainer = (
        x for x in errors if x.d <= family.d and x.transform.is_log <= family.transform.is_log
    )
    return errors[family] > CLEARLY_WORSE * min(errors[each] for each in plainer)


def _typical_error(estimate: Estimate) -> float:
    """exp(AICc / 2n), in the series' units. The log's Jacobian takes it back to them."""
    problem, family = estimate.problem, estimate.preprocessing
    jacobian = problem.filled[family.lost :].sum() if family.transform.is_log else 0.0
    return math.exp((estimate.aicc + 2 * jacobian) / (2 * problem.n_observed))


def _plausible(problem: PreparedSeries) -> tuple[Estimate, ...]:
    estimator = Estimator(problem, explore=False)
    found = sorted(
        map(estimator.estimate, small_orders(problem, LONGEST_SEASONAL_AR)),
        key=lambda each: each.score,
    )
    if not found[0].usable:
        raise FitError("No SARIMA model could be fitted. Check the values, or load more of them.")
    return tuple(each for each in found[:MOST_AVERAGED] if each.score < found[0].score + NEGLIGIBLE)
