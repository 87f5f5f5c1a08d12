import numpy as np
import pandas as pd
import pytest

from benchmarks.shocks import PROCESSES, trial
from lagwise.core.frequency import UNDATED
from lagwise.core.transform import Transform
from lagwise.effects import propose_shocks
from lagwise.regressors import Effects, Shock
from lagwise.regressors.columns import design
from lagwise.sarima.spec import Preprocessing
from tests.simulate import arma


def shocks(series, preprocessing=Preprocessing(), regressors=None):  # noqa: B008
    return [
        proposal.shock for proposal in propose_shocks(pd.Series(series), preprocessing, regressors)
    ]


@pytest.mark.parametrize("points", [100, 80])
@pytest.mark.parametrize("d", [0, 1])
@pytest.mark.parametrize("lam", [None, 0.0])
def test_the_nile_drops_in_1899(reference_table, points, d, lam):
    nile = reference_table("nile")["value"].iloc[:points]
    found = shocks(nile, Preprocessing(Transform(lam), d))
    assert [shock for shock in found if shock.kind == "shift"] == [Shock("shift", "1899-01-01")]


def test_the_drop_is_stated_in_the_series_units(reference_table):
    nile = reference_table("nile")["value"]
    sentence = propose_shocks(nile, Preprocessing())[0].sentence
    assert sentence.startswith("From 1899 on, the level is lower by ")
    between_means = nile[:"1898"].mean() - nile["1899":].mean()
    assert float(sentence.split()[8]) == pytest.approx(between_means, abs=10)


def test_rates_on_simulated_series():
    rng = np.random.default_rng(0)
    outcomes = [trial(process, 120, rng) for process in PROCESSES.values() for _ in range(5)]
    rates = pd.DataFrame(outcomes).mean()
    assert min(rates["spikes found"], rates["shifts found"]) >= 0.9
    assert rates["false alarms"] <= 0.1


def test_several_spikes_do_not_hide_one_another():
    values, places = arma(1, 100), [10, 30, 50, 70, 90]
    values[places] = [7, -7, 7, 7, -7]
    assert shocks(values) == [Shock("one-off", str(place)) for place in places]


@pytest.mark.parametrize("n", [120, 1000])
@pytest.mark.parametrize("d", [0, 1])
def test_a_dip_that_ends_is_one_stretch(n, d):
    values = arma(2, n, [0.3])
    values[60:68] -= 8
    assert shocks(values, Preprocessing(d=d)) == [Shock("one-off", "60", "67")]


def test_a_jump_at_the_last_point_is_not_yet_a_shift():
    values = np.cumsum(arma(1, 100))
    values[-1] += 10
    assert shocks(values, Preprocessing(d=1)) == [Shock("one-off", "99")]


def test_an_accepted_shock_is_not_proposed_again():
    series = pd.Series(arma(4, 100) + 8 * (np.arange(100) >= 40))
    accepted = Effects(shocks=tuple(shocks(series)))
    assert accepted.shocks == (Shock("shift", "40"),)
    assert (
        shocks(series, Preprocessing(), design(accepted, series, UNDATED, pd.DataFrame(), 5)) == []
    )


@pytest.mark.parametrize("n", [200, 5000])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_gaps_length_and_units_do_not_move_the_dates(n, unit):
    values = np.cumsum(arma(5, n, ma=[-0.5]))
    values[n // 4] += 9
    values[n // 2 :] -= 9
    values[[0, 1, 2, 20, 21, n // 4 + 1, n - 1]] = np.nan
    given = pd.Series(values * unit)
    expected = [Shock("one-off", str(n // 4)), Shock("shift", str(n // 2))]
    assert shocks(given, Preprocessing(d=1)) == expected
    np.testing.assert_array_equal(given, values * unit)


def test_a_wild_series_gets_at_most_ten():
    assert 0 < len(shocks(np.random.default_rng(6).standard_cauchy(600))) <= 10
