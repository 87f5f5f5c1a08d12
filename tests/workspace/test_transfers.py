"""Subset lags and transfer functions hold through the forecast, the backtest and the saved file."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from lagwise.core.transform import Transform
from lagwise.io import ReadChoices
from lagwise.regressors import Driver, Effects, Shock
from lagwise.sarima.selection import select
from lagwise.sarima.spec import Orders
from lagwise.sarima.transfer import Transfer
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.inputs import inputs, promising, with_lag, with_transfer
from lagwise.workspace.storage.saving import from_json, to_json
from tests.simulate import arma, as_source, monthly

X = 5 + np.r_[0, arma(1, 155)]  # It starts at rest.
STRIKE = -20 * 0.7 ** np.abs(np.arange(156) - 60.0) * (np.arange(156) >= 60)
TRUTH = 100 + lfilter([0, 0, 4], [1, -0.6], X - 5) + STRIKE
TABLE = pd.DataFrame({"y": monthly((TRUTH + 0.3 * arma(2, 156))[:150]), "x": monthly(X)})
PLAIN = Analysis.of(
    as_source(TABLE),
    ReadChoices(value="y"),
    effects=Effects((Driver("x"),), shocks=(Shock("one-off", "2005-01-01", None, "Strike"),)),
    transform=Transform(),
    d=0,
    D=0,
    orders=Orders().with_lags("q", [3]),
    horizon=6,
)
FILTERED = PLAIN.choosing(transfers=(Transfer("x", 2, 0, 1), Transfer("one-off: Strike", r=1)))


def test_the_forecast_and_the_backtest_follow_the_response():
    forecast = SeriesForecast(FILTERED)

    assert forecast.forecast()["forecast"].tolist() == pytest.approx(TRUTH[150:], abs=0.4)
    assert forecast.backtest(forecast.forecaster).accuracy.mae < 0.4  # the noise is 0.3
    estimates = forecast.study.final.coefficients
    assert estimates[["x delta1", "one-off: Strike delta1"]].tolist() == pytest.approx(
        [0.6, 0.7], abs=0.02
    )


def test_step_3_shows_the_correlations_of_the_noise():
    table = TABLE.assign(y=monthly((TRUTH + 0.3 * arma(2, 156, ma=[0.8]))[:150]))
    choices = {
        name: getattr(FILTERED.model, name)
        for name in ("effects", "transfers", "transform", "d", "D")
    }
    study = SeriesForecast(Analysis.of(as_source(table), ReadChoices(value="y"), **choices)).study

    assert study.correlogram.acf.values[0] == pytest.approx(0.8 / (1 + 0.8**2), abs=0.15)


def test_they_are_saved_with_the_pinned_models():
    analysis = FILTERED.choosing(pins=(SeriesForecast(FILTERED).study.model,), test_lags=2)

    assert from_json(to_json(analysis), trusted=True).model == analysis.model


def test_a_transfer_function_goes_with_its_input():
    study = SeriesForecast(FILTERED.choosing(effects=Effects())).study

    assert study.model.name == "ARMA(0,0,[3]) + mean"
    assert not inputs(study)["x"].is_used
    assert with_transfer(study, Transfer("x", 1)).effects.drivers == (Driver("x"),)
    assert with_lag(FILTERED.model, Driver("x", 1)).transfers[0] == Transfer("x (lag 1)", 2, 0, 1)


@pytest.mark.parametrize("seed", range(5))
def test_a_decay_is_not_taken_out_as_a_break_before_it_is_estimated(seed):
    analysis = Analysis.of(
        as_source(monthly(50 + STRIKE + 0.6 * arma(seed, 156, [0.3]))),
        effects=Effects(shocks=PLAIN.model.effects.shocks),
        transfers=FILTERED.model.transfers,
        transform=Transform(),
        d=0,
        orders=Orders(1),
    )

    response = SeriesForecast(analysis).study.final.response("one-off: Strike")

    assert response.cumulative.estimate == pytest.approx(STRIKE.sum(), rel=0.15)


def test_an_unused_column_that_moves_the_series_is_pointed_to():
    table = TABLE.assign(noise=monthly(arma(5, 156)))
    study = SeriesForecast(Analysis.of(as_source(table), ReadChoices(value="y"))).study

    assert {column: found.lag for column, found in promising(study).items()} == {"x": 2}


def test_the_search_chooses_among_all_its_models_under_a_transfer_function():
    table = TABLE.assign(y=monthly((TRUTH + 0.3 * arma(2, 156, ma=[0.8]))[:150]))
    choices = {name: getattr(FILTERED.model, name) for name in ("transform", "d", "D", "transfers")}
    analysis = Analysis.of(
        as_source(table), ReadChoices(value="y"), effects=FILTERED.model.effects, **choices
    )

    job = SeriesForecast(analysis).study.job

    assert job.selection == select(job.search.ranked())
