"""A user's own forecaster, made to keep the whole `Forecaster` contract."""

import inspect
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lagwise.box_jenkins.forecaster import Sarima
from lagwise.core.distribution import ForecastDistribution
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import listed
from lagwise.errors import SpecError
from lagwise.evaluation.cross_validation import choose_origins
from lagwise.forecasters import policy
from lagwise.forecasters.ensemble import Member, Method
from lagwise.forecasters.naive import Naive, SeasonalNaive
from lagwise.forecasters.recommended import Recommended
from lagwise.sarima.fitted import FittedModel

ORIGINS = 3  # from which the errors of a forecast without bands are measured
FAR_SCORE = 3.5  # the normal score up to which the outermost band is continued
_BAND = re.compile(r"(lower|upper|lo|hi)[-_](\d+(?:\.\d+)?)$")


def methods(given: Any) -> list[Method]:
    """From objects with `fit`, results of `lagwise.fit` and built-in methods' names.

    A mapping gives them names of its own.
    """
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    given = [given] if is_one else given
    pairs = given.items() if isinstance(given, Mapping) else ((None, each) for each in given)
    found: list[Method] = [_adapted(each, name) for name, each in pairs]
    if len({each.name for each in found}) < len(found):
        raise SpecError("Two forecasters have the same name. Pass them as {name: forecaster}.")
    return found


def joined(recommended: Recommended, given: Any) -> Recommended:
    """Each starts with the weight of all of lagwise's own methods together."""
    members = (Member(each, 1.0) for each in methods(given))
    return replace(recommended, extra=(*recommended.extra, *members))


def _adapted(given: Any, name: str | None) -> "Adapted":
    if isinstance(given, str):
        known = {member.method.name.casefold(): member.method for member in policy.MEMBERS}
        if given.casefold() not in known:
            names = listed((each.name for each in known.values()), "or")
            raise SpecError(f"There is no method called {given!r}. Use {names}.")
        given = policy.Alone(known[given.casefold()])
    elif isinstance(given, FittedModel):  # that of `auto_arima` makes all its choices again
        held = Sarima(given.model, name=f"{given.model.kind}{given.model.label}")
        given = getattr(given, "forecaster", held)
    if isinstance(given, type) or not callable(getattr(given, "fit", None)):
        raise SpecError(f"{given!r} is no forecaster. Pass an object with a method fit(series).")
    return Adapted(given, str(name or getattr(given, "name", type(given).__name__)))


@dataclass(frozen=True, eq=False)
class Adapted:
    given: Any
    name: str
    description: str = "A forecaster that you added"

    def fit(self, series: TimeSeries) -> "AdaptedFit":
        """A copy is fitted, to a copy of the series, so that no fit sees what another has seen."""
        own = replace(series, values=series.values.copy(), drivers=series.drivers.copy())
        fitted = deepcopy(self.given).fit(own)
        if not callable(getattr(fitted, "forecast", None)):
            raise SpecError(f"{self.name}.fit must return an object with forecast(horizon).")
        return AdaptedFit(series, self, fitted)


@dataclass(frozen=True, eq=False)
class AdaptedFit(FittedForecaster):
    series: TimeSeries
    forecaster: Adapted
    fitted: Any

    def forecast(self, horizon: int, future: pd.DataFrame | None = None) -> ForecastDistribution:
        made = self._answer(horizon, future)
        if isinstance(made, ForecastDistribution):
            return made
        baseline = _baseline(self.series).fit(self.series).forecast(horizon)
        centre = made[0.5]
        if len(made) == 1:  # the baseline's bands, narrowed by as much as this does better
            deviations = baseline.scale * self._error_ratio(horizon)
            made |= {share: centre + special.ndtri(share) * deviations for share in (0.1, 0.9)}
        return _through(made, Tabulated.of(baseline))

    def _answer(
        self, horizon: int, future: pd.DataFrame | None
    ) -> ForecastDistribution | dict[float, np.ndarray]:
        """A distribution, or else the quantiles that were given, by their shares."""
        takes_future = len(inspect.signature(self.fitted.forecast).parameters) > 1
        arguments = (horizon, future) if takes_future else (horizon,)
        made = self.fitted.forecast(*arguments)
        if isinstance(made, ForecastDistribution):
            return made
        columns = (
            dict(made.items()) if isinstance(made, pd.DataFrame | Mapping) else {"forecast": made}
        )
        given: dict[float, Any] = {0.5: columns.get("forecast", columns.get("mean", ()))}
        for name, values in columns.items():
            if band := _BAND.search(str(name)):
                given[0.5 + (-1 if band[1][0] == "l" else 1) * float(band[2]) / 200] = values
        found = {share: np.asarray(values, float).ravel() for share, values in given.items()}
        if not all(len(each) == horizon and np.isfinite(each).all() for each in found.values()):
            raise SpecError(
                f"{self.forecaster.name} did not forecast {horizon:,} finite numbers. Return that "
                "many, or a table of them in a column called forecast."
            )
        return found

    def _error_ratio(self, horizon: int) -> float:
        """Its root mean squared error over the baseline's, from earlier origins."""
        series = self.series
        squares = np.zeros(2)
        for cut in choose_origins(series, horizon, ORIGINS):
            actual = series.array[cut : cut + horizon]
            past = series[:cut]
            future = series.drivers.iloc[cut : cut + horizon]
            own = self.forecaster.fit(past)._answer(len(actual), future)
            centre = own.median if isinstance(own, ForecastDistribution) else own[0.5]
            rival = _baseline(past).fit(past).forecast(len(actual)).median
            squares += np.nansum((np.array([centre, rival]) - actual) ** 2, axis=1)
        return float(np.sqrt(squares[0] / squares[1])) if squares[1] else 1.0


def _baseline(series: TimeSeries) -> Naive | SeasonalNaive:
    return SeasonalNaive() if 1 < series.period < len(series) / 2 else Naive()


def _through(quantiles: dict[float, np.ndarray], like: Tabulated) -> Tabulated:
    """With normal tails beyond the outermost quantiles, and the steps tied as in `like`."""
    shares = np.array(sorted(quantiles))
    scores = special.ndtri(shares)
    table = np.sort([quantiles[each] for each in shares], axis=0)
    slope = (table[-1] - table[0]) / (scores[-1] - scores[0])
    tails = table[[0, -1]] + np.outer([-FAR_SCORE - scores[0], FAR_SCORE - scores[-1]], slope)
    made = replace(
        like,
        shares=np.r_[special.ndtr(-FAR_SCORE), shares, special.ndtr(FAR_SCORE)],
        quantiles=np.vstack([tails[0], table, tails[1]]).clip(like.floor),
    )
    return replace(
        made, means=made.at_scores(special.ndtri(np.arange(0.5, 500) / 500)).mean(axis=0)
    )
