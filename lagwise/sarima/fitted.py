"""One fitted model: `fit` and what it returns."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from lagwise.core.distribution import LEVELS, LocationScale
from lagwise.core.limits import LONG
from lagwise.core.memo import once
from lagwise.core.series import check_horizon, future_index, regular
from lagwise.core.transform import Transform
from lagwise.core.wording import number, stamp
from lagwise.errors import FitError, SpecError
from lagwise.sarima import parameters
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import Estimator
from lagwise.sarima.kalman import KalmanResults
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Model, Orders, Preprocessing, whole_numbers
from lagwise.sarima.summary import Summary, wald_table
from lagwise.sarima.uncertainty import standard_errors


class FittedModel:
    def __init__(self, estimate: Estimate) -> None:
        estimate.problem.require_enough(estimate.orders)
        if not estimate.usable:
            outcome = "failed" if estimate.converged else "did not converge"
            raise FitError(
                f"The fit of {estimate.model.label} {outcome}. "
                "Lower the orders, or change the differencing."
            )
        self.estimate, self.model, self.status = estimate, estimate.model, estimate.status
        self._solution = estimate.solve()
        self.sigma2, self.loglik = self._solution.sigma2, self._solution.loglik
        difference = 2 * (estimate.loglik - self.loglik)
        self.aic = estimate.aic + difference
        self.aicc = estimate.aicc + difference
        self.bic = estimate.bic + difference

    def __repr__(self) -> str:
        return f"<FittedModel {self.model.label}, {self.model.preprocessing.transform.label}>"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @once
    def coefficients(self) -> pd.Series:
        """ar1…, ma1…, sar1…, sma1…, then the intercept (a mean) or drift, then the regressors."""
        estimate, preprocessing = self.estimate, self.model.preprocessing
        arma = parameters.named(estimate.orders, estimate.x.tolist())
        beta = self._solution.beta.copy()
        if estimate.orders.constant and not preprocessing.lost:
            beta[0] += preprocessing.transform.offset
        names = [*arma, *estimate.problem.names(estimate.orders.constant)]
        return pd.Series([*arma.values(), *beta], names, dtype=float, name="coefficient")

    @once
    def standard_errors(self) -> pd.Series:
        """NaN for a factor on the unit circle, where they have no meaning."""
        errors = standard_errors(self.estimate, self._solution)
        return pd.Series(errors, self.coefficients.index, name="standard error")

    @once
    def residuals(self) -> pd.Series:
        """In transformed units; without the first d + D·m, and NaN at gaps."""
        return self.estimate.residuals(self._solution)

    @once
    def fitted_values(self) -> pd.Series:
        """Each observation less its residual, in original units."""
        problem = self.estimate.problem
        fitted = problem.filled[problem.preprocessing.lost :] - self.residuals.to_numpy()
        values = problem.preprocessing.transform.invert(fitted)
        return pd.Series(values, self.residuals.index, name="fitted")

    def summary(self) -> Summary:
        """The sample, the criteria, and each coefficient's z test and 95% interval."""
        problem, model = self.estimate.problem, self.model
        facts = {
            "Sample": " to ".join(map(stamp, problem.series.index[problem.span][[0, -1]])),
            "Observations": f"{problem.n_given:,}",
            "After differencing": f"{problem.n_observed:,}",
            "σ²": number(self.sigma2),
            "Log-likelihood": f"{self.loglik:.2f}",
            "AIC": f"{self.aic:.2f}",
            "AICc": f"{self.aicc:.2f}",
            "BIC": f"{self.bic:.2f}",
        }
        title = f"{model.kind}{model.label}, {model.preprocessing.transform.label}"
        return Summary(title, facts, wald_table(self.coefficients, self.standard_errors))

    @once
    def _filtered(self) -> KalmanResults:
        return KalmanResults(self.estimate, self._solution)

    def distribution(self, horizon: int) -> LocationScale:
        problem, horizon = self.estimate.problem, check_horizon(horizon)
        index = future_index(problem.series.index, horizon)
        # Long after its start and its last gap the filter knows the state, as `predict` assumes.
        is_settled = len(problem.filled) > LONG and not problem.missing[-LONG:].any()
        if is_settled and not self.estimate.edges:
            centre, scale = self.estimate.predict(horizon, self._solution)
        else:
            centre, scale = self._filtered.predict(horizon)
        return LocationScale(
            index, problem.preprocessing.transform, centre, scale, self.estimate.psi(horizon)
        )

    def forecast(self, h: int, levels: Iterable[float] = LEVELS) -> pd.DataFrame:
        """The median and the textbook bands, in original units."""
        return self.distribution(h).table(levels)


def fit(
    series: Any,
    order: Sequence[int] = (0, 0, 0),
    seasonal: Sequence[int] = (0, 0, 0),
    period: int | None = None,
    log: bool = False,
    boxcox: float | None = None,
    shift: float = 0,
    constant: bool = False,
    regressors: Any = None,
) -> FittedModel:
    """Fit one model by exact maximum likelihood; see docs/api.md."""
    series, period = regular(series, period, regressors)
    p, d, q = _triple("order", order, "(p, d, q)")
    P, D, Q = _triple("seasonal", seasonal, "(P, D, Q), with the season length as period")
    preprocessing = Preprocessing(Transform.of(log, boxcox, shift), d, D, period)
    orders = Model(preprocessing, Orders(p, q, P, Q, bool(constant))).orders
    return FittedModel(Estimator(PreparedSeries(series, preprocessing, regressors)).fit(orders))


def _triple(name: str, given: Sequence[int], form: str) -> tuple[int, ...]:
    values = whole_numbers(name, given)
    if len(values) != 3:
        raise SpecError(f"{name} is {given!r}. Give it as {form}.")
    return values
