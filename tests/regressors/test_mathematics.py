"""The parts of the model against outside values: statsmodels, scipy and plain arithmetic."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.tsa.statespace.structural import UnobservedComponents

from lagwise.core import amounts, mixture
from lagwise.kernel import breaks as kernel
from lagwise.regressors.breaks.posterior import find_breaks
from lagwise.regressors.calendar import dates
from lagwise.regressors.drivers.trust import tempered
from lagwise.regressors.zeros.hurdle import Hurdle
from lagwise.stats.level_regression import Block, Design, fit_level_regression
from lagwise.stats.probability import Duration
from tests.simulate import arma, monthly, timed


def weighed(values, rates, share, correlation=0.0):
    """With steps of variance 1. The level starts at the median of the first three values."""
    given = np.ones(len(values)), np.array([[share, correlation]]), np.array(rates, float)
    return [each[0] for each in kernel.weigh_breaks(values, *given, np.full((5, 2), 4.0))]


def test_without_breaks_the_filter_is_statsmodels_kalman_filter():
    values = 0.1 * arma(0, 40, [0.5])  # no value is wild enough to be heeded less
    model = UnobservedComponents(values, "random walk", autoregressive=1)
    wander, noise, first = 0.2, 0.8 * (1 + 0.5) / 2, (1 + 0.2) / 2
    start = np.array([np.median(values[:3]), 0])
    model.initialize_known(start, np.diag([first + wander, 0.5**2 * first + noise]))
    expected = model.filter([wander, noise, 0.5]).filtered_state

    found = [weighed(values[:n], [1, 0, 0, 0, 0], 0.2, 0.5)[2][0] for n in range(3, 41)]

    assert np.transpose(found)[[kernel.LEVEL, kernel.NOISE]] == pytest.approx(expected[:, 2:])


def test_the_odds_of_one_value_follow_from_bayes_rule():
    # After 400 zeros, a level that does not wander is known to be 0.
    values, rates = np.r_[np.zeros(400), 5.0], [1 - 1e-4, 5e-5, 2e-5, 2e-5, 1e-5]
    usual = stats.t.pdf(5, kernel.DOF, scale=np.sqrt(0.5 * (1 + 1 / 400)))
    joint = np.array(rates) * np.r_[usual, np.full(4, stats.cauchy.pdf(5, scale=6))]

    chances = weighed(values, rates, 0.0)[1][0]

    assert chances[-1] == pytest.approx(joint / joint.sum(), rel=0.01)


def test_breaks_are_found_at_their_places_with_their_sizes():
    values = arma(0, 200)
    values[30] += 12
    values[80:86] -= 9
    values[140:] += 8

    found = find_breaks(values, 3)

    assert np.flatnonzero(found.chance_of_passing > 0.5).tolist() == [30, *range(80, 86)]
    assert found.passing[[30, 82]] == pytest.approx([12, -9], abs=2)
    assert found.shifts_to_come[[0, 139, 140]] == pytest.approx([8, 8, 0], abs=1.2)
    assert found.chances.sum(axis=1) == pytest.approx(1)


def test_durations_are_beta_geometric():
    steps = np.arange(1, 9)

    found = Duration(3.0, 5.0).survival(steps)

    assert found == pytest.approx(stats.betanbinom(1, 3, 5).sf(steps - 1))


@pytest.mark.parametrize("weight", [0.03, 0.3, 0.55])
def test_a_mixture_has_the_quantiles_of_its_distribution_function(weight):
    tables = np.array([mixture.SCORES, 10 + 2 * mixture.SCORES])[..., None]

    found = mixture.mixed(tables, np.array([[1 - weight], [weight]]))[:, 0]

    shares = (1 - weight) * stats.norm.cdf(found) + weight * stats.norm.cdf(found, 10, 2)
    assert shares == pytest.approx(mixture.SHARES, abs=0.002)


def test_a_hurdle_puts_its_zeros_first():
    found = mixture.with_zeros(10 + mixture.SCORES[:, None], np.array([0.4]))[:, 0]

    beyond = mixture.SHARES > 0.601
    assert not found[mixture.SHARES < 0.6].any()
    assert found[beyond] == pytest.approx(
        stats.norm.ppf((mixture.SHARES[beyond] - 0.6) / 0.4, 10), 0.02
    )


def test_correlations_give_the_variance_of_a_total():
    psi, lasting = 0.6 ** np.arange(6), np.linspace(1, 2, 6)
    shocks = np.tril(psi[np.subtract.outer(range(6), range(6))])
    covariance = shocks @ shocks.T + np.outer(lasting, lasting) + np.eye(6)
    parts = (np.cumsum(psi**2), mixture.psi_correlations(psi)), (lasting**2, 1.0), (np.ones(6), 0.0)

    found = mixture.joint_correlations(*parts)

    expected = covariance[5, :5].sum() / np.sqrt(covariance[5, 5] * covariance[:5, :5].sum())
    assert found[5] == pytest.approx(expected)


def test_the_level_regression_is_generalised_least_squares():
    x = arma(1, 80)
    values = 2 * x + 0.3 * np.cumsum(arma(2, 80)) + arma(3, 80)

    fit = fit_level_regression(values[None], Design.of([Block("x", x[:, None])], 1), robust=False)

    steps = np.tril(np.ones((80, 80)), -1)[:, :-1]
    covariance = (
        np.eye(80) + fit.step_ratio * (steps / fit.standardised.stiffness[0, :-1]) @ steps.T
    )
    design = np.c_[np.ones(80), x]
    weighted = design.T @ np.linalg.inv(covariance)
    expected = np.linalg.solve(
        weighted @ design + np.diag([0, 1 / fit.priors[0]]), weighted @ values
    )
    assert fit.coefficients[0, 0] == pytest.approx(expected[1])


def test_the_chance_of_a_sale_is_the_share_of_sales():
    sold = np.random.default_rng(0).random(240) < 0.3

    chance = Hurdle(timed(monthly(5 * sold))).chance(pd.DataFrame(index=range(12))).total

    assert chance.mean() == pytest.approx(sold.mean(), abs=0.06)


def test_the_longer_the_zeros_the_likelier_an_end():
    hurdles = (Hurdle(timed(monthly([50] * 40 + [0] * zeros))) for zeros in range(1, 11))

    chances = [each.chance_of_stopped for each in hurdles]

    assert chances == sorted(chances)
    assert chances[0] < 0.2 < 0.99 < chances[-1]


def test_a_driver_is_believed_inside_its_range_and_levels_off_outside():
    found = tempered(np.array([2, 3, 4.02, 1e9, -1e9]), np.array([2.0, 4.0]))

    assert found == pytest.approx([2, 3, 4.02, 6, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("values", "item"),
    [([0, 12, 36, 24], 12), ([0.5, 1, 0], 0.5), ([9.99, 10.49], 0), ([90, 101], 0)],
)
def test_the_size_of_an_item(values, item):
    assert amounts.grain(np.array(values, float)) == pytest.approx(item)


def test_weeks_are_those_of_pandas():
    days = pd.date_range("2019-12-20", "2027-01-10")

    years, weeks = dates.iso_year_and_week(days.to_numpy("datetime64[D]"))

    assert (np.c_[years + 1970, weeks] == days.isocalendar()[["year", "week"]]).all(axis=None)
