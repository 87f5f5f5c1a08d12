import pickle

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, auto_forecast, cross_validate, errors, fit
from lagwise.core.forecaster import FittedForecaster
from lagwise.core.timeseries import time_series
from lagwise.forecasters import policy
from lagwise.forecasters.ensemble import Member
from lagwise.forecasters.naive import Drift
from lagwise.forecasters.recommended import Recommended
from lagwise.forecasters.seasonal_adjustment import seasonal_adjustment
from tests.simulate import arma, monthly, seasonal_sales, shop, timed

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def hard_case(shared):
    def read(name):
        table = pd.read_csv(shared / "hard-cases" / f"{name}.csv", index_col=0, parse_dates=True)
        return table.iloc[:, 0].dropna(), table.iloc[:, 1:]

    return read


def test_a_constant_series_is_repeated(hard_case):
    assert (auto_forecast(hard_case("constant-series")[0], 5) == 42).all(axis=None)


def test_an_exact_pattern_is_continued(hard_case):
    found = auto_forecast(hard_case("exact-line-and-season")[0], 3, period=4)

    assert found["forecast"].tolist() == pytest.approx([185, 179.5, 193])
    assert np.isfinite(found).all(axis=None)
    assert "no random variation" in found.attrs["notes"][0]


def test_a_decay_stays_above_zero(hard_case):
    found = auto_forecast(hard_case("decay-towards-zero")[0], 12)

    assert (found > 0).all(axis=None)
    # R's ARIMA(1,1,0) with drift on the logs, from the case.
    assert found["forecast"].iloc[:3].tolist() == pytest.approx([5.48, 4.92, 4.41], rel=0.1)


def test_units_change_no_choice(hard_case):
    series = hard_case("aic-across-differencing")[0]

    small, large = auto_forecast(series, 6, 1), auto_forecast(series * 10_000, 6, 1)

    pd.testing.assert_frame_equal(small * 10_000, large, rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "period", "first", "band"),
    [
        # The first date and R's 95% band for it, from each case.
        ("newest-first", None, "1961-01-01", (419.1, 484.0)),
        ("missing-months", None, "1930-01-01", (36.5, 45.9)),
        ("weekly-53", None, "2022-01-24", (501.6, 562.1)),
        ("daily-365", 365, None, (17.7, 25.6)),
        ("big-offset", None, None, (1e9 + 7718, 1e9 + 8954)),
    ],
)
def test_hard_cases_land_inside_the_reference_band(hard_case, name, period, first, band):
    found = auto_forecast(hard_case(name)[0], 3, period)

    assert band[0] < found["forecast"].iloc[0] < band[1]
    assert first is None or found.index[0] == pd.Timestamp(first)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("collinear-regressors", "total is a linear combination of online and print"),
        ("constant-regressor", "stores is constant"),
    ],
)
def test_useless_regressors_are_refused_by_name(hard_case, name, words):
    series, regressors = hard_case(name)

    with pytest.raises(LagwiseError, match=words):
        auto_forecast(series.iloc[:-3], 3, regressors=regressors)


def awkward(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=rng.choice([4, 9, 14, 26, 40, 70]))
    shapes = [
        noise,
        np.exp(noise.cumsum()),
        np.round(noise + 1.5).clip(0) * 10.5,
        -50 + noise.cumsum(),
    ]
    values = shapes[seed % 4]
    values[3:][rng.random(len(values) - 3) < 0.15 * (seed % 3)] = np.nan
    return monthly(values)


@pytest.mark.parametrize("seed", range(24))
def test_awkward_series_get_ordered_finite_bands_in_any_units(seed):
    series, unit = awkward(seed), 10.0 ** (9 if seed % 8 < 4 else -9)

    found = auto_forecast(series, 15)

    ordered = found[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]].to_numpy()
    assert np.isfinite(ordered).all()
    assert (np.diff(ordered) >= 0).all()
    assert series.min() < 0 or ordered.min() >= 0
    pd.testing.assert_frame_equal(auto_forecast(series * unit, 15) / unit, found, rtol=1e-6)


def test_the_forecast_lies_among_its_members():
    fitted = Recommended().fit(timed(seasonal_sales()))

    members = pd.concat([each.forecast for each in fitted.members(12)], axis=1)

    assert (
        pd.Series(fitted.forecast(12).median, members.index)
        .between(members.min(axis=1), members.max(axis=1))
        .all()
    )


def test_one_line_adds_a_forecaster_to_the_ensemble_and_the_backtest(monkeypatch):
    class PlainFit(FittedForecaster):
        def __init__(self, series):
            self.series = series

        def forecast(self, horizon, future=None):
            return Drift().fit(self.series).forecast(horizon)

    class Plain:
        """Has only what the protocol asks for."""

        name, description = "Plain", "The average trend"

        def fit(self, series):
            return PlainFit(series)

    monkeypatch.setattr(policy, "MEMBERS", (*policy.MEMBERS, Member(Plain(), 1.0)))
    series = monthly(100 + np.cumsum(1 + arma(0, 60)))

    assert "Plain" in [each.name for each in Recommended().fit(timed(series)).members(3)]
    assert "Plain" in cross_validate(series, 3, origins=2)["forecaster"].tolist()


@pytest.mark.parametrize("series", [seasonal_sales(), shop(500)[0], monthly([0, 0, 3, 0, 1] * 9)])
def test_the_first_steps_do_not_depend_on_the_horizon(series):
    pd.testing.assert_frame_equal(auto_forecast(series, 3), auto_forecast(series, 90).iloc[:3])


@pytest.mark.parametrize("series", [seasonal_sales(), shop(500)[0], monthly([0, 0, 3, 0, 1] * 9)])
def test_components_add_up_to_the_forecast(series):
    data = timed(series)
    fitted = Recommended().fit(data)

    parts = fitted.components(14)

    assert parts.sum(axis=1).tolist() == pytest.approx(fitted.forecast(14).mean)


def test_the_weekly_component_is_the_weekly_pattern():
    sales, truth = shop(500)
    data = timed(sales[:490])

    parts = Recommended().fit(data).components(7)

    assert np.ptp(parts["Level"]) < 10
    assert np.diff(parts["Weekly season"]) == pytest.approx(np.diff(truth[490:497]), abs=25)


def test_seasonal_adjustment_leaves_the_trend_and_an_outlier():
    sales = seasonal_sales()
    sales.iloc[100] *= 3
    trend = np.exp(5 + 0.008 * np.arange(120))  # as simulated

    table = seasonal_adjustment(Recommended().fit(timed(sales)).lead)

    ratio = table["Seasonally adjusted"] / trend
    assert ratio.iloc[100] == pytest.approx(3, rel=0.1)
    assert ratio.drop(ratio.index[100]).between(0.88, 1.12).all()
    assert table.iloc[:, 2:].sum(axis=1).tolist() == pytest.approx(sales.tolist())


def test_used_results_and_errors_survive_pickling():
    model, fitted = fit(seasonal_sales(), (1, 1, 0)), Recommended().fit(timed(shop(200)[0]))
    before = model.forecast(3), model.standard_errors, fitted.forecast(3).paths(10)
    kinds = [each for each in vars(errors).values() if isinstance(each, type)]

    model, fitted = pickle.loads(pickle.dumps((model, fitted)))

    pd.testing.assert_frame_equal(model.forecast(3), before[0])
    assert (pickle.loads(pickle.dumps(fitted.forecast(3))).paths(10) == before[2]).all()
    assert {str(pickle.loads(pickle.dumps(kind("Why.")))) for kind in kinds} == {"Why."}


def test_a_log_model_that_overflows_is_refused():
    model = fit(
        np.exp(0.2 * np.arange(40) + 0.05 * arma(0, 40)), (0, 1, 0), log=True, constant=True
    )

    with pytest.raises(LagwiseError, match="Shorten the horizon"):
        model.forecast(10_000)


def test_a_gap_at_the_end_moves_the_forecast_on():
    series = seasonal_sales()
    gappy = series.where(series.index < series.index[-3])

    expected = auto_forecast(series.iloc[:-3], 8).iloc[3:]

    pd.testing.assert_frame_equal(auto_forecast(gappy, 5), expected, rtol=0.01)


def test_very_short_series():
    assert auto_forecast([5, 9, 7], 2)["forecast"].tolist() == pytest.approx([7, 7])
    with pytest.raises(LagwiseError, match="too few observations"):
        auto_forecast([5, 9], 2)


def test_growth_does_not_run_away_over_a_long_horizon():
    series = np.exp(0.1 * np.arange(50) + 0.05 * arma(0, 50))

    assert np.isfinite(auto_forecast(series, 10_000)).all(axis=None)


@pytest.mark.parametrize("multiplies", [False, True])
def test_the_forecast_follows_a_regressor(multiplies):
    promotion = pd.DataFrame({"on": np.r_[np.random.default_rng(0).random(120) < 0.3, 0, 1]})
    on = promotion["on"].to_numpy()[:120]
    base = seasonal_sales() if multiplies else monthly(-20 + arma(0, 120))
    series = base * 1.5**on if multiplies else base + 30 * on

    planned = auto_forecast(series, 2, 12, promotion)["forecast"]
    never = auto_forecast(series, 2, 12, promotion.mul(np.arange(122) < 120, axis=0))["forecast"]

    effect = planned / never if multiplies else planned - never
    assert effect.tolist() == pytest.approx([1, 1.5] if multiplies else [0, 30], 0.03, 0.01)


def test_a_driver_without_future_values_is_forecast_and_widens_the_bands():
    price = pd.DataFrame({"price": arma(1, 123)})
    sales = monthly(100 - 10 * price["price"].to_numpy()[:120] + arma(0, 120))

    known, unknown = (auto_forecast(sales, 3, regressors=price[:rows]) for rows in (123, 120))

    # The noise has a deviation of 1, and the price adds one of 10.
    assert known.eval("upper_80 - lower_80").tolist() == pytest.approx([2.56] * 3, rel=0.4)
    assert unknown.eval("upper_80 - lower_80").tolist() == pytest.approx([25.8] * 3, rel=0.4)
    assert "price" in " ".join(unknown.attrs["notes"])


def test_a_driver_may_bend():
    heat = pd.DataFrame({"heat": np.r_[18 + 7 * arma(1, 400), 6, 18, 30]})
    load = 500 + (heat["heat"] - 18) ** 2

    found = auto_forecast(load[:400] + 5 * arma(0, 400), 3, regressors=heat)

    assert found["forecast"].tolist() == pytest.approx([644, 500, 644], abs=25)


def test_a_regressor_that_cannot_be_measured_is_named_in_a_note():
    series, future = time_series(
        seasonal_sales(), 12, pd.DataFrame({"launch": np.arange(123) > 120})
    )

    assert "launch" in Recommended().fit(series).notes(3, future)[0]


def test_hourly_data_get_their_week_as_well():
    hours = pd.date_range("2024-01-01", periods=24 * 7 * 21, freq="h")
    truth = 100 + 10 * np.sin(2 * np.pi * hours.hour / 24) - 20 * (hours.day_of_week > 4)
    series = pd.Series(truth + arma(0, len(hours), ar=[0.5]), hours).iloc[:-168]
    series.iloc[::97] = np.nan

    found = auto_forecast(series, 168)

    # Without the week, the best flat level would still be 5.7 off on average.
    assert np.mean(np.abs(found["forecast"].to_numpy() - truth[-168:])) < 2.5


def test_a_long_cycle_shifts_the_blend_towards_sarima():
    # An AR(2) that swings with a period of 10; its best forecast follows from the recursion.
    values = arma(0, 600, ar=[1.58, -0.96])
    best = list(values[-2:])
    for _ in range(5):
        best.append(1.58 * best[-1] - 0.96 * best[-2])

    found = auto_forecast(values, 5)["forecast"]

    assert found.tolist() == pytest.approx(best[2:], abs=0.25 * values.std())
