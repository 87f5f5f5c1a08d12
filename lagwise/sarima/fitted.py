"""One fitted model: what `fit` returns."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS, LocationScale
from lagwise.core.memo import once
from lagwise.core.series import check_horizon, future_index
from lagwise.core.wording import listed, number, stamp
from lagwise.errors import FitError, SpecError
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.responses import Response
from lagwise.sarima.summary import Summary, wald_table
from lagwise.sarima.uncertainty import covariance


class FittedModel:
    """Where the model is of an adjusted series, `restored` puts the adjustments back."""

    def __init__(
        self, estimate: Estimate, restored: Callable[[pd.Series], pd.Series] = pd.Series
    ) -> None:
        estimate.problem.require_enough(estimate.orders)
        if not estimate.usable:
            outcome = "failed" if estimate.converged else "did not converge"
            raise FitError(
                f"The fit of {estimate.model.label} {outcome}. "
                "Lower the orders, or change the differencing."
            )
        self.estimate = estimate
        self.model = estimate.model
        self.status = estimate.status
        self._problem = estimate.problem
        self._solution = estimate.solve()
        self._restored = restored
        exact = replace(estimate, loglik=self._solution.loglik)  # the optimiser's data are rounded
        self.loglik = exact.loglik
        self.aic = exact.aic
        self.aicc = exact.aicc
        self.bic = exact.bic
        self.sigma2 = self._solution.sigma2

    def __repr__(self) -> str:
        return f"<FittedModel {self.model.label}, {self.model.preprocessing.transform.label}>"

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @once
    def coefficients(self) -> pd.Series:
        """ar1…, ma1…, sar1…, sma1…, the intercept (a mean) or drift, the regressors, the δ."""
        problem = self._problem
        constant = self.model.orders.constant
        arma = self.estimate.arma
        beta = self._solution.beta.copy()
        if constant:
            beta[0] -= problem.fixed_level(constant=False)
        deltas = (name for each in problem.transfers for name in each.deltas)
        names = [*arma, *problem.names(constant), *deltas]
        values = [*arma.values(), *beta, *problem.deltas]
        return pd.Series(values, names, dtype=float, name="coefficient")

    @once
    def covariance(self) -> pd.DataFrame:
        """Of the coefficients. NaN for a factor on the unit circle, where it has no meaning."""
        names = self.coefficients.index
        return pd.DataFrame(covariance(self.estimate, self._solution), names, names)

    @property
    def correlations(self) -> pd.DataFrame:
        """Of the estimates. Two near ±1 do the same job."""
        return self.covariance / np.outer(self.standard_errors, self.standard_errors)

    @once
    def standard_errors(self) -> pd.Series:
        errors = np.sqrt(np.diag(self.covariance))
        return pd.Series(errors, self.coefficients.index, name="standard error")

    @once
    def residuals(self) -> pd.Series:
        """In transformed units; without the first d + D·m, and NaN at gaps."""
        return self.estimate.residuals()

    @property
    def observed(self) -> pd.Series:
        """The values that `fitted_values` are to match."""
        return self._restored(self._problem.series)

    @once
    def fitted_values(self) -> pd.Series:
        """Each observation less its residual, in original units."""
        problem = self._problem
        fitted = problem.filled[problem.preprocessing.lost :] - self.residuals.to_numpy()
        values = problem.preprocessing.transform.invert(fitted)
        return self._restored(pd.Series(values, self.residuals.index, name="fitted"))

    def response(self, name: str) -> Response:
        """To one regressor: the impulse response, the gain and the counterfactual."""
        problem = self._problem
        if name not in problem.inputs:
            known = f" Use {listed(problem.inputs, 'or')}." if problem.n_regressors else ""
            raise SpecError(f"The model has no regressor called {name}.{known}")
        return Response(
            problem, problem.transfer_of(name), self.observed, self.coefficients, self.covariance
        )

    def summary(self) -> Summary:
        """The sample, the criteria, and each coefficient's z test and 95% interval."""
        problem = self._problem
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
        return Summary(self.model.name, facts, wald_table(self.coefficients, self.standard_errors))

    def distribution(self, horizon: int) -> LocationScale:
        horizon = check_horizon(horizon)
        return LocationScale(
            index=future_index(self._problem.series.index, horizon),
            transform=self.model.preprocessing.transform,
            centre=self.estimate.predict(horizon)[0],
            scale=self.estimate.exact_deviation(horizon),
            psi=self.estimate.psi(horizon),
        )

    def forecast(self, h: int, levels: Iterable[float] = LEVELS) -> pd.DataFrame:
        """The median and the textbook prediction intervals, in original units."""
        return self.distribution(h).table(levels)
