"""The kernel against statsmodels' own SARIMAX, on random models and data."""

import numba
import numpy as np
import pandas as pd
import pytest
from numba.core import caching
from statsmodels.tsa.statespace.sarimax import SARIMAX

from lagwise import fit
from lagwise.kernel.compiling import entry_point
from lagwise.kernel.optimise import filter_columns, minimise
from lagwise.kernel.polynomials import multiply_factor
from lagwise.kernel.warm_up import compile_kernel
from lagwise.sarima import parameters
from lagwise.sarima.estimate import Estimate
from lagwise.sarima.estimator import maximise_likelihood
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prepared import PreparedSeries
from lagwise.sarima.spec import Orders, Preprocessing

AHEAD = 5


def random_case(seed):
    rng = np.random.default_rng(seed)
    period, n = int(rng.choice([4, 7, 12])), int(rng.integers(60, 200))
    preprocessing = Preprocessing(d=int(rng.integers(3)), D=int(rng.integers(2)), period=period)
    constant = preprocessing.d + preprocessing.D < 2 and bool(rng.integers(2))
    orders = Orders(*rng.integers(4, size=2).tolist(), *rng.integers(3, size=2).tolist(), constant)
    values = rng.standard_normal(n).cumsum() if preprocessing.lost else rng.standard_normal(n)
    if seed % 2:
        values[rng.choice(np.arange(1, n - 1), int(rng.integers(1, 15)), replace=False)] = np.nan
    regressors = pd.DataFrame(rng.standard_normal((n + AHEAD, int(rng.choice([0, 1, 6])))))
    problem = PreparedSeries(
        pd.Series(values), preprocessing, regressors if regressors.shape[1] else None
    )
    return problem, orders, rng.uniform(-0.7, 0.7, orders.size)


def statsmodels_filter(problem, orders, x):
    """At the kernel's regression and variance, from an exact diffuse start."""
    solution, preprocessing = problem.solve(orders, x), problem.preprocessing
    explained = problem.levels(orders.constant, AHEAD) @ solution.beta
    ar, ma = Estimate(problem, orders, x).polynomials
    model = SARIMAX(
        problem.series.to_numpy() - explained[:-AHEAD],
        order=(len(ar) - 1, preprocessing.d, len(ma) - 1),
        seasonal_order=(0, preprocessing.D, 0, preprocessing.period),
        use_exact_diffuse=True,
        tolerance=0,
    )
    model.ssm.tolerance_diffuse = 1e-8
    return model.filter(np.r_[-ar[1:], ma[1:], solution.sigma2], cov_type="none"), explained


@pytest.mark.parametrize("seed", range(60))
def test_likelihood_and_forecast_equal_statsmodels(seed):
    problem, orders, x = random_case(seed)
    result, explained = statsmodels_filter(problem, orders, x)
    # As in R, the observations that pin down the start do not count.
    diffuse = result.filter_results.forecasts_error_diffuse_cov
    counted = slice(None) if diffuse is None else diffuse[0, 0] < 1e-6
    ahead = result.get_forecast(AHEAD)
    estimate = Estimate(problem, orders, x, problem.solve(orders, x).loglik)

    fitted = FittedModel(estimate)

    assert estimate.loglik == pytest.approx(result.llf_obs[counted].sum(), abs=1e-6)
    assert fitted.loglik == pytest.approx(estimate.loglik, abs=1e-4)
    mean = ahead.predicted_mean + explained[-AHEAD:]
    assert estimate.predict(AHEAD)[0] == pytest.approx(mean, abs=1e-5)
    assert fitted.distribution(AHEAD).centre == pytest.approx(mean, abs=1e-4)
    assert fitted.distribution(AHEAD).scale == pytest.approx(ahead.se_mean, rel=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_the_optimiser_reports_the_likelihood_of_its_optimum(seed):
    problem, orders, x = random_case(seed)

    estimate = maximise_likelihood(problem, orders, [x])

    assert estimate.loglik >= problem.solve(orders, x).loglik - 1e-6
    assert estimate.loglik == pytest.approx(estimate.solve().loglik, abs=1e-3)


def test_a_start_is_multiplied_by_its_common_factor():
    x = np.r_[np.random.default_rng(0).uniform(-1.2, 1.2, 3), 0, 0]
    before = np.r_[1, -np.array(parameters.to_coefficients(x[:3]))]

    numba.njit(lambda x: multiply_factor(x, 0.6, -0.5))(x)

    product = np.convolve(before, [1, -0.6, 0.5])
    assert parameters.to_coefficients(x) == pytest.approx(-product[1:], abs=2e-3)


def test_set_up_compiles_all_that_a_fit_needs():
    compile_kernel()
    for seed in range(6):
        problem, orders, x = random_case(seed)
        maximise_likelihood(problem, orders, [x]).solve()
    fit(pd.Series(np.random.default_rng(0).standard_normal(30)), (1, 0, 1))

    assert [len(each.signatures) for each in (minimise, filter_columns)] == [1, 1]


def test_the_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)

    assert entry_point(_doubled)(21) == 42


def _doubled(number):
    return 2 * number
