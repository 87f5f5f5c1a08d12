import numpy as np
import pandas as pd
import pytest
from hierarchicalforecast.methods import MinTrace
from scipy import sparse

from lagwise.core.distribution import LocationScale
from lagwise.core.tabulated import Tabulated
from lagwise.core.transform import Transform
from lagwise.panel import reconciliation
from lagwise.panel.hierarchy import summing_matrix, totals_of
from lagwise.panel.reconciliation import error_covariance, mint, shrunk_correlation

LEAVES = [("N", "a"), ("N", "b"), ("N", "c"), ("S", "d"), ("S", "e")]
SUMMING = summing_matrix(list(totals_of(LEAVES)), LEAVES)
WHOLE = np.r_[SUMMING.toarray(), np.eye(5)]


def case(seed):
    """Base forecasts that do not add up, and correlated past errors."""
    random = np.random.default_rng(seed)
    errors = WHOLE @ (random.normal(size=(5, 80)) + random.normal(size=80)) + random.normal(
        size=(8, 80)
    )
    base = WHOLE @ random.uniform(50, 100, (5, 4)) + random.normal(0, 5, (8, 4))
    return base, errors - errors.mean(
        axis=1, keepdims=True
    ) + 1e-4  # the peer refuses a mean of zero


def peer(method, base, errors):
    past = {"y_insample": 100 + errors, "y_hat_insample": np.full_like(errors, 100)}
    return MinTrace(method).fit_predict(S=WHOLE, y_hat=base, **past)["mean"]


@pytest.mark.parametrize("seed", range(3))
def test_mint_with_shrinkage_matches_hierarchicalforecast(seed):
    base, errors = case(seed)
    covariance = shrunk_correlation(errors) * np.outer(*[errors.std(axis=1)] * 2)

    moved = WHOLE @ mint(base, SUMMING, covariance) - base

    assert moved == pytest.approx(peer("mint_shrink", base, errors) - base, abs=2e-3)


def test_a_large_table_gets_hierarchicalforecasts_variance_scaling(monkeypatch):
    monkeypatch.setattr(reconciliation, "MOST_DENSE", 4)
    base, errors = case(0)
    covariance = error_covariance(errors.std(axis=1), errors)

    assert sparse.issparse(covariance)
    assert WHOLE @ mint(base, SUMMING, covariance) == pytest.approx(peer("wls_var", base, errors))


@pytest.mark.parametrize("seed", range(10))
def test_forecasts_that_add_up_are_left_alone_even_with_series_that_never_err(seed):
    random, (base, errors) = np.random.default_rng(seed), case(seed)
    deviations = random.integers(0, 2, 8) * 10.0 ** random.integers(-6, 6, 8)

    found = mint(WHOLE @ base[3:], SUMMING, error_covariance(deviations, errors))

    assert found == pytest.approx(base[3:], rel=1e-5)


@pytest.mark.parametrize("correlation", [-0.6, 0, 0.9])
def test_joint_samples_have_the_variance_of_a_sum_of_normals(correlation):
    # Var(X + Y) = σx² + σy² + 2ρσxσy.
    first, other = np.linalg.qr(np.random.default_rng(0).normal(size=(60, 2)))[0].T
    second = correlation * first + np.sqrt(1 - correlation**2) * other

    def normal(deviation):
        scale, ones = np.array([deviation]), np.ones(1)
        return Tabulated.of(LocationScale(pd.RangeIndex(1), Transform(), 0 * ones, scale, ones))

    samples = reconciliation.summed_deviations([(normal(2), first), (normal(3), second)])

    assert samples.std() == pytest.approx(np.sqrt(4 + 9 + 12 * correlation), rel=0.05)
