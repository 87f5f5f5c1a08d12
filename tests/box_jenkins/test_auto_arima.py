import json
import pickle

import numpy as np
import pandas as pd
import pytest

from benchmarks import corpus
from lagwise import auto_arima, auto_fit, cross_validate, fit, read_series
from lagwise.box_jenkins.automatic import AutoSarima
from lagwise.core.transform import Transform
from lagwise.regressors.zeros.hurdle import Hurdle
from tests.simulate import arma, daily, monthly, seasonal_sales, shop, timed


@pytest.fixture
def failing(shared):
    return lambda name, **how: read_series(shared / "failing-inputs" / name, **how)


def test_air_passengers_get_the_airline_model_as_r_fits_it(reference):
    passengers = reference("air-passengers")

    model = auto_arima(passengers)

    assert (model.order, model.seasonal, model.boxcox) == ((0, 1, 1), (0, 1, 1), 0)
    # R's Arima gives these; see reference-fits/fits.json.
    assert model.coefficients.tolist() == pytest.approx([-0.4018, -0.5569], abs=1e-3)
    textbook = fit(passengers, (0, 1, 1), (0, 1, 1), log=True).forecast(12)
    assert model.forecast(12)["forecast"].tolist() == pytest.approx(textbook["forecast"], rel=1e-4)
    assert list(model.reasons) == ["period", "transform", "D", "d", "ranges", "orders"]
    assert pickle.loads(pickle.dumps(model)).forecast(3).equals(model.forecast(3))


def test_the_textbooks_series_get_what_a_course_would_accept(shared):
    folder = shared / "textbook"
    for case in json.loads((folder / "expected.json").read_text("utf-8"))["suggestions"]:
        how = {"no_dates": True} if "lead" in case["file"] else {}
        series = read_series(folder / case["file"], value="value", **how).series

        model = auto_arima(series)

        assert (model.boxcox is not None) in case["transformed"], case["file"]
        assert model.order[1] in case["d"], case["file"]
        assert model.forecast(12)["forecast"].max() < 2.5 * series.max(), case["file"]


@pytest.mark.parametrize("part", ["five-steps", "recommended"])
def test_a_sample_of_the_corpus_keeps_its_accuracy(shared, part):
    table = corpus.cases(5)

    found = corpus.summary(table, corpus.losses(part, table)).loc["all"]

    # Both score about 0.98 on these 40 cases, which are too few to hold them closer.
    assert max(found["error"], found["quantile_loss"]) < 1.03
    assert found["held_95"] > 0.87


def test_the_log_is_suggested_only_where_swings_grow_with_the_level():
    growing = seasonal_sales()

    assert auto_arima(growing).boxcox == 0
    assert auto_arima(np.log(growing)).boxcox is None
    assert auto_arima(growing - 300).boxcox is None


@pytest.mark.parametrize("d", [0, 1, 2])
def test_the_suggested_d_is_usually_the_true_one(d):
    found = []
    for seed in range(20):
        values = arma(seed, 200, [0.3])
        for _ in range(d):
            values = values.cumsum()
        found.append(auto_arima(values - values.mean(), 1).order[1])

    # Tests at the 5% level err on some series, and a second difference needs both to agree.
    assert found.count(d) > len(found) * 2 / 3


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("series", [seasonal_sales(), shop(120)[0]], ids=["months", "days"])
def test_units_change_nothing(series, unit):
    one, other = auto_arima(series), auto_arima(series * unit)

    assert (one.order, one.seasonal, one.boxcox) == (other.order, other.seasonal, other.boxcox)
    pd.testing.assert_frame_equal(other.forecast(12) / unit, one.forecast(12), rtol=1e-3)


def test_a_shop_is_shut_on_good_friday_and_open_as_usual_on_monday(failing):
    sales = failing("five-steps/closed-on-holidays.csv").series

    found = auto_arima(sales).forecast(28)

    assert not found.loc[["2024-03-24", "2024-03-29", "2024-04-01"]].any(axis=None)
    assert found["forecast"]["2024-03-25"] == pytest.approx(800, rel=0.05)


def test_step_1_names_the_holidays_on_which_a_shop_is_closed(failing):
    effects = auto_fit(failing("five-steps/closed-on-holidays.csv").series).effects

    assert "Good Friday: closed." in effects["sentence"].tolist()
    assert effects.set_index("name")["effect"]["Good Friday"] == -100


def test_a_weekday_without_rows_counts_as_closed(failing):
    found = auto_arima(failing("five-steps/no-rows-when-shut.csv").series).forecast(14)

    assert (found["forecast"] == 0).tolist() == (found.index.day_name() == "Sunday").tolist()
    assert any("no Sunday" in note for note in found.attrs["notes"])


def test_a_late_drop_may_last_or_pass(failing):
    sales = failing("five-steps/late-drop.csv").series

    found = auto_arima(sales).forecast(3)

    year_before = sales["2025-01":"2025-03"].to_numpy()
    assert (found["lower_80"] < 0.75 * year_before).all()
    assert (found["upper_80"] > year_before).all()
    assert any("The last 3 values" in note for note in found.attrs["notes"])


def test_an_event_keeps_its_shape(failing):
    sales = failing("three-day-sale.csv").series
    coming = sales.index[-1] + pd.Timedelta(days=10)
    days = [x for at in ("2025-03-13", "2026-06-18", coming) for x in pd.date_range(at, periods=3)]

    found = auto_arima(sales, events={"Sale": days}).forecast(14)

    lifts = [sales[x] / sales[x - pd.Timedelta(days=7)] for x in days[:6]]
    expected = np.reshape(lifts, (2, 3)).mean(axis=0)
    usual = auto_arima(sales).forecast(14)["forecast"]
    assert (found["forecast"] / usual)[days[6:]].tolist() == pytest.approx(expected, rel=0.15)


def test_a_price_that_moves_in_steps_has_its_true_effect(failing):
    reading = failing("five-steps/price-in-steps.csv", value="units")

    model = auto_arima(reading.series, regressors=reading.columns[["price"]])

    assert abs(model.coefficients["price"] + 100) < 2 * model.standard_errors["price"] < 15


def test_intermittent_demand_keeps_its_mean_and_its_zeros():
    rng = np.random.default_rng(0)
    sales = daily(rng.poisson(20, 300) * (rng.random(300) < 0.3))

    found = auto_arima(sales).forecast(14)

    assert not found["forecast"].any()
    assert np.mean(found.attrs["mean"]) == pytest.approx(6, rel=0.2)


def test_fitted_values_have_the_adjustments_put_back():
    sales, truth = shop(200)

    fitted = auto_arima(sales).fitted_values

    assert fitted.to_numpy() == pytest.approx(truth[fitted.index].to_numpy(), rel=0.05)


@pytest.mark.parametrize("lam", [None, 0.5, 0.0, -1.0])
def test_the_choice_of_intervals_moves_neither_median_nor_mean(lam):
    series = timed(monthly(np.exp(arma(0, 40).cumsum() / 2)))
    fits = (
        AutoSarima(transform=Transform(lam), d=1, textbook=x).fit(series) for x in (False, True)
    )

    calibrated, textbook = (each.forecast(3 if lam == -1 else 24) for each in fits)

    assert textbook.median == pytest.approx(calibrated.median)
    assert textbook.mean == pytest.approx(calibrated.mean)
    assert (calibrated.mean < calibrated.quantile(0.9)).all()


@pytest.mark.parametrize("seed", range(12))
def test_no_driver_makes_a_sarimas_forecast_absurd(seed):
    rng = np.random.default_rng(seed)
    price = 10 * np.exp(10.0 ** rng.integers(-3, 0) * rng.normal(size=(64, 2)))
    sales = monthly(100 * (price[:60, 0] / 10) ** -3 * rng.lognormal(0, rng.choice([0.05, 1]), 60))
    price[60:] = rng.choice([0, -50, 1e-6, 11, 1e9], (4, 2))

    found = auto_arima(sales, regressors=pd.DataFrame(price, columns=["price", "other"])).forecast(
        4
    )

    assert found["forecast"].max() <= 3 * sales.max()
    assert found["upper_95"].max() <= 15 * sales.max()


def test_cross_validation_makes_every_choice_again():
    sales = seasonal_sales(n=72)

    tested = cross_validate(sales, 6, forecasters=auto_arima(sales), origins=[sales.index[29]])

    own = tested.query("forecaster == 'Automatic SARIMA'")["forecast"]
    assert own.tolist() == pytest.approx(auto_arima(sales[:30]).forecast(6)["forecast"])


def test_a_zero_in_a_cycles_trough_is_no_closure(shared):
    sunspots = read_series(shared / "textbook" / "sunspots.csv").series

    zeros = Hurdle(timed(sunspots))

    assert len(zeros.runs) == 2  # 1711 to 1712, and 1810
    assert not zeros.unusual_runs
    assert not zeros.is_closed.any()
