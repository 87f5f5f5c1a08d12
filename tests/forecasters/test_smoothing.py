import numpy as np
import pytest
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from lagwise.forecasters import smoothing
from lagwise.stats.seasonal_pattern import seasonal_pattern
from tests.simulate import arma


def test_one_grid_point_is_statsmodels_damped_trend(monkeypatch):
    monkeypatch.setattr(smoothing, "DAMPED_GRID", np.array([[0.3, 0.03, 0.9]]))
    values = 50 + np.cumsum(0.5 + arma(0, 30))
    model = ETSModel(values, trend="add", damped_trend=True)
    fixed = {"smoothing_level": 0.3, "smoothing_trend": 0.03, "damping_trend": 0.9}

    expected = model.fit_constrained(fixed, disp=False).forecast(6)

    assert smoothing.damped_trend(values).path(6) == pytest.approx(expected, abs=1e-3)


def test_theta_continues_a_line_at_half_its_slope():
    assert smoothing.theta(2.0 * np.arange(21)).path(3) == pytest.approx([41, 42, 43])


def test_a_season_is_proportional_only_in_a_positive_series():
    values = np.tile([120.0, 100, 90, 90], 6)[:-1]

    assert seasonal_pattern(values, 4).factors[-4:-2] == pytest.approx([0.9, 1.2])
    assert seasonal_pattern(values - 100, 4).offsets[-4:-2] == pytest.approx([-10, 20])


def test_a_changed_season_is_followed():
    values = np.r_[np.tile([5.0, -5], 20), np.tile([-5.0, 5], 10)]

    assert seasonal_pattern(values, 2).offsets[-2:] == pytest.approx([-5, 5], abs=1)


def test_a_season_of_noise_is_shrunk():
    # Plain means of five seasons would have a variance of 1/5.
    found = [seasonal_pattern(arma(seed, 72), 12).offsets[-12:] for seed in range(20)]

    assert np.var(found) < 0.05
