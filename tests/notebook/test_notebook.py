"""`auto_fit`, `cross_validate` and `score`, with forecasters of the user's own."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lagwise
from lagwise import LagwiseError, auto_fit, auto_forecast, cross_validate, forecast_many, score
from tests.panel.tables import KEYS, stores
from tests.simulate import arma, monthly, seasonal_sales

SALES, PRICE = seasonal_sales(n=60), monthly(10 + arma(1, 63)).rename("<price>")
PRICED = SALES * 0.92 ** (PRICE[:60] - 10)
ROOT = Path(__file__).parents[2]


class Formula:
    """Knows how `seasonal_sales` is made, and gives bare numbers."""

    def fit(self, series):
        assert not hasattr(self, "seen")
        self.seen = len(series)
        return self

    def forecast(self, horizon):
        steps = self.seen + np.arange(horizon)
        return np.exp(5 + 0.008 * steps + 0.2 * np.sin(2 * np.pi * steps / 12))


class Banded:
    def __init__(self, answer):
        self.answer = answer

    def fit(self, series):
        return self

    def forecast(self, horizon, future):
        return pd.DataFrame(self.answer, range(horizon))


@pytest.fixture(scope="module")
def model():
    return auto_fit(PRICED, regressors=PRICE.to_frame())


def test_a_model_forecasts_as_auto_forecast_does_and_again_after_pickling(model):
    expected = auto_forecast(PRICED, 3, regressors=PRICE.to_frame())

    for each in (model, pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(each.forecast(3), expected)


def test_future_values_are_matched_by_date_or_in_order(model):
    dearer = PRICE[60:].to_frame() + 1

    made = [
        model.forecast(3, each).forecast
        for each in (dearer, dearer[::-1], dearer.reset_index(drop=True))
    ]

    assert made[0].tolist() == made[1].tolist() == made[2].tolist()
    assert (made[0] / model.forecast(3).forecast).mean() == pytest.approx(0.92, abs=0.02)
    for wrong, words in (({"cost": [1]}, "no regressor"), (PRICE[:3].to_frame(), "dates")):
        with pytest.raises(LagwiseError, match=words):
            model.forecast(3, wrong)


@pytest.mark.parametrize(
    "series", [SALES, monthly(np.random.default_rng(0).poisson(0.3, 48)), SALES[:5]]
)
def test_components_and_weights_add_up_and_the_plot_shows_the_forecast(series):
    fitted = auto_fit(series)

    made = fitted.forecast(4)

    np.testing.assert_allclose(fitted.components.sum(axis=1), series, atol=1e-9)
    np.testing.assert_allclose(fitted.forecast_components(4).sum(axis=1), made.attrs["mean"])
    assert fitted.members.weight.sum() == pytest.approx(1)
    assert (
        next(fitted.plot(4).select_traces({"name": "Forecast"})).y.tolist()
        == made.forecast.tolist()
    )


def test_fits_show_themselves_with_names_as_text(model):
    sarima = lagwise.fit(PRICED, (1, 0, 0), regressors=PRICE.to_frame())

    for page in (model._repr_html_(), pickle.loads(pickle.dumps(sarima))._repr_html_()):
        assert ("&lt;price&gt;" in page, "<price>" in page) == (True, False)


def test_a_forecaster_and_a_sarima_of_the_users_join_the_backtest():
    sarima = lagwise.fit(SALES, (0, 1, 1), log=True)

    scores = score(cross_validate(SALES, 3, forecasters=[Formula(), sarima, "naive"], origins=4))

    assert scores.index.tolist() == ["Recommended", "Formula", "ARIMA(0,1,1)", "Naive"]
    assert scores.mae.Formula < scores.mae.Naive / 2
    assert 0.5 < scores.coverage_80.Formula <= 1


def test_a_good_forecaster_gets_weight_in_the_blend_and_a_bad_one_next_to_none():
    short = SALES[:22]  # too short to show its season

    weights = (
        auto_fit(short, forecasters={"Good": Formula(), "Bad": Banded({"forecast": 1e4})})
        .members.set_index("name")
        .weight
    )

    assert weights["Good"] > 0.5
    assert weights.get("Bad", 0) < 0.01


def test_the_bands_that_a_forecaster_gives_are_kept():
    banded = Banded({"mean": 200.0, "lo-80": 190.0, "hi-80": 230.0})

    points = cross_validate(SALES, 1, forecasters=banded, origins=1).iloc[-1]

    assert points[["lower_80", "forecast", "upper_80"]].tolist() == [190, 200, 230]
    assert points.lower_95 < 190


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (Formula, "no forecaster"),
        ("Prophet", "no method"),
        ([Formula(), Formula()], "same name"),
        (Banded({"y": 1}), "column called forecast"),
    ],
)
def test_what_is_no_forecaster_is_refused(given, words):
    with pytest.raises(LagwiseError, match=words):
        auto_forecast(SALES, 2, forecasters=given)


def test_scores_are_the_textbook_sums():
    points = cross_validate(SALES, 3, forecasters=["Naive"], origins=["2003-12-01"])
    actual, last = SALES["2004-01":"2004-03"], SALES["2003-12-01"]

    found = score(points[points.forecaster == "Naive"]).iloc[0]

    miss, scale = last - actual, SALES[:"2003-12"].diff(12).abs().mean()
    expected = [miss.abs().mean(), (miss**2).mean() ** 0.5, miss.abs().mean() / scale]
    assert found[["mae", "rmse", "mase"]].tolist() == pytest.approx(expected)
    assert found[["wape", "bias"]].tolist() == pytest.approx(
        [miss.abs().sum() / actual.sum(), miss.sum() / actual.sum()]
    )
    assert score(points, ["forecaster", "step"]).n.tolist() == [1] * 6


def test_a_tables_backtest_is_forecast_many_on_what_was_known_then():
    table = stores(New=SALES[44:48]).replace({"Ayr": 1, "Oban": 2, "Bath": 3, "Deal": 4, "New": 5})

    points = cross_validate(
        table, 2, by=KEYS, origins=["2003-06-01"], totals=True, forecasters=Formula()
    )

    then = forecast_many(table[table.month <= "2003-06-01"], 2, by=KEYS, totals=True)
    own = points[points.forecaster == "Recommended"]
    assert own.forecast.tolist() == pytest.approx(then.forecast.tolist())
    assert own.store.tolist() == then.store.tolist()
    assert own.actual.iloc[0] == pytest.approx(table[table.month == "2003-07-01"].sales.sum())
    assert score(points, ["forecaster", "region"]).mase.notna().all()
    assert score(points).n.tolist() == [14, 14]


def test_the_example_notebook_runs(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    cells, names = json.loads(Path("tour.ipynb").read_text("utf-8"))["cells"], {}

    for cell in (each for each in cells if each["cell_type"] == "code"):
        exec("".join(cell["source"]), names)

    assert "Ridge" in score(names["backtest"]).index
