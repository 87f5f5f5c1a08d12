"""Steps 2 and 3: the transform, differences and orders that an adjusted series points to.

Families are compared by a pilot model, the best of a few small ones on the latest points. Its
one-step errors are taken back to the series' own units, by the transform's Jacobian, and charged
for the coefficients that were fitted.
"""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.box_jenkins.adjusted import AdjustedSeries
from lagwise.core import amounts
from lagwise.core.limits import QUICK_WORK
from lagwise.core.memo import once, remembered
from lagwise.core.series import difference, fill_gaps
from lagwise.core.suggestion import Suggestion
from lagwise.core.transform import Transform, proposed_shift
from lagwise.errors import LagwiseError, LimitError, TooShortError
from lagwise.sarima.candidates import Ranges, candidates, highest_seasonal_order, pilot
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.prepared import PreparedSeries, lenient_problem
from lagwise.sarima.search import Search
from lagwise.sarima.spec import Orders, Preprocessing
from lagwise.stats.correlogram import Correlogram, correlogram
from lagwise.stats.seasonality import suggest_seasonal_difference
from lagwise.stats.stationarity import (
    NON_STATIONARY,
    STATIONARY,
    UNTESTED,
    Stationarity,
    over_differencing,
    stationarity,
)

PILOT_POINTS = 700  # the latest, or four seasons
# A transform must make the errors this much smaller, and gain this much in AICc on top of that.
TRANSFORM_SAVING, TRANSFORM_EVIDENCE = 0.05, 4.0
STATIONARY_EVIDENCE = 6.0  # the same for doing without a difference, where the tests disagree
ROOT, LOG = Transform(0.5), Transform(0.0)


class Identification:
    def __init__(self, adjusted: AdjustedSeries, period: int) -> None:
        self.adjusted = adjusted
        self.period = period
        self.series = adjusted.recent(period)
        if self.series.count() < 2:
            raise TooShortError(
                "Ignored stretches and lags leave nothing to learn from. Shorten or remove one."
            )

    @once
    def regressors(self) -> pd.DataFrame:
        return self.adjusted.columns().iloc[-len(self.series) :]

    def preprocessing(
        self, transform: Transform | None = None, d: int | None = None, D: int | None = None
    ) -> Preprocessing:
        """With the suggestions for what is not given, each made in the light of those before it."""
        transform = transform or self.suggested_transform.value
        if self.period == 1:
            D = 0
        elif D is None:
            D = self.suggested_D(transform).value
        d = self.suggested_d(transform, D).value if d is None else d
        return self._family(transform, d, D)

    def _family(self, transform: Transform, d: int, D: int) -> Preprocessing:
        return Preprocessing(transform, d, D, self.period, self.adjusted.recipe.transfers)

    @once
    def suggested_transform(self) -> Suggestion[Transform]:
        if self.adjusted.is_intermittent:
            return Suggestion(Transform(), "Many values are zero, so they are left as they are.")
        if not (options := self._transforms):
            return Suggestion(Transform(), "Some values are negative, and have no log or root.")
        D = self.suggested_D(options[-1]).value
        pilots = {x: self._pilot(self._family(x, 1, D)) for x in (Transform(), *options)}
        if not (plain := pilots.pop(Transform())) or not all(pilots.values()):
            return Suggestion(
                Transform(), "The series is too short or too regular to compare transforms."
            )
        ratios = {
            x: _error_in_units(each) / _error_in_units(plain) for x, each in pilots.items() if each
        }
        best, *others = sorted(ratios, key=ratios.__getitem__)
        needed = 1 - (1 - TRANSFORM_SAVING) * _ratio_for(TRANSFORM_EVIDENCE, plain)
        found = f"With {_named(best)}, one-step errors are {_compared(ratios[best])}"
        if 1 - ratios[best] > needed:
            rival = "".join(f" (with {_named(x)}, {_compared(ratios[x])})" for x in others)
            return Suggestion(best, f"{found} than with no transform{rival}.")
        if ratios[best] >= 0.995:
            return Suggestion(Transform(), f"{found}, so the values are left as they are.")
        return Suggestion(
            Transform(), f"{found}, short of the {needed:.0%} that a transform must save here."
        )

    @property
    def _transforms(self) -> list[Transform]:
        """Those that the values allow. A constant keeps quiet times from dominating the log."""
        lowest = self.series.min()
        scale = self.adjusted.scale
        found = [ROOT] if lowest >= 0 else []
        if scale.is_log and lowest < 4 * scale.shift and scale.shift:
            return [
                *found,
                Transform(0.0, max(float(f"{scale.shift:.1g}"), proposed_shift(self.series))),
            ]
        return [*found, LOG] if lowest > 0 else found

    @remembered(8)
    def suggested_D(self, transform: Transform) -> Suggestion[int]:
        return suggest_seasonal_difference(self.net(transform), self.period)

    @remembered(8)
    def suggested_d(self, transform: Transform, D: int) -> Suggestion[int]:
        """The tests decide where they agree, and the pilot models where they do not."""
        families = [self._family(transform, d, D) for d in range(3)]
        verdict = self.differenced(families[0]).tests.verdict
        if verdict == UNTESTED:
            return Suggestion(
                int(not D),
                "The series is too short or too regular to test, so it gets one difference in all.",
            )
        if verdict == STATIONARY:
            return Suggestion(0, "ADF and KPSS both find it stationary without one.")
        if verdict == NON_STATIONARY:
            if not D and self.differenced(families[1]).tests.verdict == NON_STATIONARY:
                return Suggestion(
                    2, "ADF and KPSS both find it non-stationary after one difference."
                )
            return Suggestion(1, "ADF and KPSS both find it non-stationary without one.")
        if (changes := self._pilot(families[1])) and changes.undoes_a_difference:
            return Suggestion(
                0,
                "ADF and KPSS disagree, but after a difference an MA unit root would only undo it.",
            )
        ratio, needed = self._cost_of_fewer(*families[:2])
        found = (
            f"ADF and KPSS disagree. Without a difference, one-step errors are {_compared(ratio)}"
        )
        if ratio < needed:
            return Suggestion(0, f"{found}.")
        if ratio >= 0.995:
            return Suggestion(1, f"{found}.")
        return Suggestion(
            1, f"{found}, which could be chance, so a difference is the safer choice."
        )

    def _cost_of_fewer(self, fewer: Preprocessing, more: Preprocessing) -> tuple[float, float]:
        """The ratio of their one-step errors, and the one below which the fewer are better."""
        first = self._pilot(fewer)
        second = self._pilot(more)
        if not (first and second):
            return 1.0, 1.0
        extra = first.n_parameters - second.n_parameters
        ratio = math.sqrt(first.solve().sigma2 / second.solve().sigma2) / _ratio_for(
            2 * extra, second
        )
        return ratio, _ratio_for(STATIONARY_EVIDENCE, second)

    @remembered(12)
    def _pilot(self, preprocessing: Preprocessing) -> Estimate | None:
        """None where the values allow no model. Gaps are bridged, as a step around one is slow."""
        values = self.series.loc[self.series.first_valid_index() : self.series.last_valid_index()]
        filled = fill_gaps(values.to_numpy(), self.period).clip(values.min(), values.max())
        recent = pd.Series(filled, values.index).iloc[-max(PILOT_POINTS, 4 * self.period) :]
        try:
            return pilot(lenient_problem(recent, preprocessing, self.regressors.loc[recent.index]))
        except LagwiseError:
            return None

    @remembered(4)
    def net(self, transform: Transform) -> pd.Series:
        """The transformed series less what the regressors explain. Its mean and drift stay in."""
        transform.check(self.series)
        plain = pd.Series(transform.apply(self.series.to_numpy()), self.series.index)
        if self.regressors.columns.empty:
            return plain
        # One estimate of the effects serves every d and D, so that their charts compare.
        D = suggest_seasonal_difference(plain, self.period).value
        if found := self._pilot(self._family(transform, 1, D)):
            with suppress(LagwiseError):  # too short or too regular; the fit will say which
                problem = lenient_problem(self.series, found.preprocessing, self.regressors)
                return replace(
                    found, problem=problem.filtered_like(found.problem)
                ).net_of_regressors()
        return plain

    def estimator(self, preprocessing: Preprocessing) -> Estimator:
        """Regressors that the series cannot estimate are left out."""
        return Estimator(lenient_problem(self.series, preprocessing, self.regressors))

    def require_useful_drivers(self, preprocessing: Preprocessing) -> None:
        if len(drivers := self.adjusted.given.drivers.columns):
            problem = PreparedSeries(self.series, preprocessing, self.regressors[drivers])
            problem.kernel_data(min(preprocessing.constants))

    @remembered(16)
    def differenced(self, preprocessing: Preprocessing) -> "Differenced":
        return Differenced(self, preprocessing)


class Differenced:
    """The series under one transform and differencing, and the models that it points to."""

    def __init__(self, identification: Identification, preprocessing: Preprocessing) -> None:
        self._identification = identification
        self.preprocessing = preprocessing
        self._differences = (preprocessing.d, preprocessing.D, preprocessing.period)
        net = identification.net(preprocessing.transform)
        self._filled = fill_gaps(net.to_numpy(), preprocessing.period)
        values = difference(net.to_numpy(), *self._differences)
        self.series = pd.Series(values, net.index[preprocessing.lost :])

    @property
    def without_gaps(self) -> np.ndarray:
        """As the tests take it."""
        return difference(self._filled, *self._differences)

    @once
    def tests(self) -> Stationarity:
        return stationarity(self.without_gaps)

    @property
    def warning(self) -> str | None:
        return over_differencing(self._filled, *self._differences)

    @remembered(3)
    def correlogram(self, lags: int) -> Correlogram:
        return correlogram(self.series.to_numpy(), lags)

    @once
    def estimator(self) -> Estimator:
        return self._identification.estimator(self.preprocessing)

    @once
    def candidates(self) -> list[Orders]:
        found = self.correlogram(max(20, 2 * self.preprocessing.period))
        return candidates(found, self.estimator.stand_in)

    @once
    def suggested_ranges(self) -> Suggestion[Ranges]:
        seen = [Orders()]
        with suppress(LagwiseError):
            seen += self.candidates
        p, q, P, Q = (max(getattr(each, name) for each in seen) for name in "pqPQ")
        points = self._identification.series.count() - self.preprocessing.lost
        seasonal = highest_seasonal_order(points, self.preprocessing.period)
        full = Ranges((0, max(p, 3)), (0, max(q, 3)), (0, max(P, seasonal)), (0, max(Q, seasonal)))
        if self._is_quick(full):
            return Suggestion(full, "The ranges cover the candidates of step 3.")
        for most in (3, 2):
            narrow = Ranges((0, most), (0, most), (0, min(seasonal, 1)), (0, min(seasonal, 1)))
            if self._is_quick(narrow):
                return Suggestion(narrow, "Each fit takes a while here, so the ranges are narrow.")
        stepwise = replace(narrow, stepwise=True)
        if self.preprocessing.period > 100:
            stepwise = replace(stepwise, P=(0, 0), Q=(0, 0))
        return Suggestion(stepwise, "Each fit is slow here, so the search moves stepwise.")

    def _is_quick(self, ranges: Ranges) -> bool:
        try:
            return Search([self.estimator], ranges.grid).work <= QUICK_WORK
        except LimitError:
            return False


def _error_in_units(estimate: Estimate) -> float:
    """exp(AICc / 2n) times the mean slope of the inverse transform, but for a constant factor.

    The slope is taken across the values' resolution, so that it is finite at a zero.
    """
    problem = estimate.problem
    transform = estimate.preprocessing.transform
    values = problem.series.to_numpy()
    step = max(amounts.resolution(values), 1e-6 * values.std())
    values = values[problem.preprocessing.lost :]
    slopes = (transform.apply(values + step / 2) - transform.apply(values)) / (step / 2)
    return math.exp(estimate.aicc / (2 * problem.n_observed) - np.log(slopes).mean())


def _ratio_for(gain: float, estimate: Estimate) -> float:
    """The ratio of errors that lowers its AICc by that much."""
    return math.exp(-gain / (2 * estimate.problem.n_observed))


def _named(transform: Transform) -> str:
    return "the log" if transform.is_log else "the square root"


def _compared(ratio: float) -> str:
    if abs(ratio - 1) < 0.005:
        return "about the same"
    return f"{abs(ratio - 1):.0%} {'larger' if ratio > 1 else 'smaller'}"
