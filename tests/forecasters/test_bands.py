import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast, fit
from lagwise.box_jenkins.adjusted import Recipe
from lagwise.box_jenkins.forecaster import SarimaFit
from lagwise.core.tabulated import Tabulated
from lagwise.core.timeseries import time_series
from tests.simulate import arma, seasonal_sales, shop

pytestmark = pytest.mark.filterwarnings("error")


def banded(model, horizon, regressors=None, textbook=False):
    series, future = time_series(model.estimate.problem.series, None, regressors)
    fitted = SarimaFit(Recipe().fit(series), model.estimate, textbook)
    return fitted.forecast(horizon, future).table()


def own_model(past, horizon):
    return banded(fit(past, (1, 1, 0), constant=True), horizon)


@pytest.mark.parametrize("forecaster", [own_model, auto_forecast])
def test_bands_hold_on_simulated_series(forecaster):
    # The true shares are 80% and 95%; 100 series give standard errors of about 3 and 1.5 points.
    held = []
    for seed in range(100):
        values = np.cumsum(0.3 + arma(seed, 48, ar=[0.4])) - 100
        table, actual = forecaster(pd.Series(values[:40]), 8), values[40:]
        held.append(
            [(table[f"lower_{x}"] < actual) & (actual < table[f"upper_{x}"]) for x in (80, 95)]
        )

    narrow, wide = np.mean(held, axis=(0, 2))

    assert narrow == pytest.approx(0.80, abs=0.08)
    assert wide == pytest.approx(0.95, abs=0.04)


def test_bands_hold_on_daily_series():
    held = []
    for seed in range(12):
        sales = shop(428, seed)[0]
        table, actual = auto_forecast(sales[:400], 28), sales[400:]
        held.append([actual.between(table[f"lower_{x}"], table[f"upper_{x}"]) for x in (80, 95)])

    assert np.mean(held, axis=(0, 2)) == pytest.approx([0.8, 0.95], abs=0.08)


@pytest.mark.parametrize("gaps", [[], [0, 40, 118, 119]])
def test_calibration_keeps_the_textbook_forecast(gaps):
    series = seasonal_sales()
    series.iloc[gaps] = np.nan
    price = pd.DataFrame({"price": arma(1, len(series) + 12)})
    model = fit(series, (1, 1, 1), (0, 1, 1), log=True, regressors=price)

    found = banded(model, 12, price)

    pd.testing.assert_series_equal(found["forecast"], model.forecast(12)["forecast"], rtol=1e-4)


def test_bands_widen_where_the_model_has_been_wrong():
    # Steps that persist (AR 0.9) give 12-step errors of 2.9 times a random walk's deviation.
    model = fit(np.cumsum(arma(0, 400, ar=[0.9])) - 1000, (0, 1, 0))

    distributions = banded(model, 12), banded(model, 12, textbook=True)
    calibrated, textbook = (each.eval("upper_80 - lower_80").iloc[-1] for each in distributions)

    assert 1.8 < calibrated / textbook < 3.5


def test_bands_stop_at_zero_only_if_the_series_does():
    values = np.abs(arma(0, 60))
    positive, mixed = fit(values, (0, 1, 0)), fit(values - 0.1, (0, 1, 0))

    assert positive.forecast(9).min(axis=None) < 0
    assert banded(positive, 9, textbook=True).min(axis=None) == 0
    assert banded(positive, 9).min(axis=None) == 0
    assert banded(mixed, 9).min(axis=None) < 0


def test_intervals_keep_widening_past_the_tabulated_quantiles():
    """A table of normal quantiles goes on as the normal does: 3.8906 is its 99.995% point."""
    table = np.array([[-1.959964], [0.0], [1.959964]])
    made = Tabulated(
        pd.RangeIndex(1), np.array([0.025, 0.5, 0.975]), table, np.zeros(1), np.zeros(1)
    )
    found = auto_forecast(seasonal_sales(0, 60), 3, levels=(99.8, 99.99))

    assert made.table([99.99]).iloc[0].tolist() == pytest.approx([0, -3.8906, 3.8906], abs=1e-4)
    assert (found["upper_99.99"] > found["upper_99.8"]).all()
    assert (found["lower_99.99"] < found["lower_99.8"]).all()
