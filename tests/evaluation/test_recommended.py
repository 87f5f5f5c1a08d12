import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, auto_forecast
from lagwise.evaluation import RECIPE, intermittent_warning, recommend
from tests.simulate import arma, monthly, seasonal_sales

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

    small, large = recommend(series, 6, 1), recommend(series * 10_000, 6, 1)

    assert [each.detail for each in small.members] == [each.detail for each in large.members]
    pd.testing.assert_frame_equal(
        small.distribution.table() * 10_000, large.distribution.table(), rtol=1e-9
    )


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
    shapes = [noise, np.exp(noise.cumsum()), np.round(noise + 1.5).clip(0), -50 + noise.cumsum()]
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


def test_the_blend_is_what_the_recipe_says():
    found = recommend(seasonal_sales(), 12, 12)
    *sarimas, theta, damped = (member.forecast for member in found.members)

    sarima_half = 2 * found.distribution.table()["forecast"] - (theta + damped) / 2

    assert sarima_half.between(np.min(sarimas, axis=0), np.max(sarimas, axis=0)).all()
    assert RECIPE.count(". ") == 2


def test_a_gap_at_the_end_moves_the_forecast_on():
    series = seasonal_sales()
    gappy = series.where(series.index < series.index[-3])

    expected = auto_forecast(series.iloc[:-3], 8).iloc[3:]

    pd.testing.assert_frame_equal(auto_forecast(gappy, 5), expected)


def test_very_short_series():
    assert auto_forecast([5, 9, 7], 2)["forecast"].tolist() == [7, 7]
    with pytest.raises(LagwiseError, match="too few observations"):
        auto_forecast([5, 9], 2)


def test_growth_does_not_run_away_over_a_long_horizon():
    series = np.exp(0.1 * np.arange(50) + 0.05 * arma(0, 50))

    assert np.isfinite(auto_forecast(series, 10_000)).all(axis=None)


def test_sporadic_demand_is_told_that_sarima_does_not_suit_it():
    demand = monthly(np.random.default_rng(0).poisson(0.3, 80))

    with pytest.raises(LagwiseError, match="SARIMA does not suit"):
        auto_forecast(demand, 6)


def test_orderly_zeros_are_not_sporadic():
    hours = pd.date_range("2024-01-01", periods=240, freq="h")
    solar = pd.Series((hours.hour > 8) & (hours.hour < 13), hours) * 5.0

    assert intermittent_warning(solar) is None
    assert intermittent_warning(monthly([0] * 40 + list(range(1, 21)))) is None


@pytest.mark.parametrize("multiplies", [False, True])
def test_every_member_follows_a_regressor(multiplies):
    promotion = pd.DataFrame({"on": np.r_[np.random.default_rng(0).random(120) < 0.3, 0, 1]})
    on = promotion["on"].to_numpy()[:120]
    base = seasonal_sales() if multiplies else monthly(-20 + arma(0, 120))
    series = base * 1.5**on if multiplies else base + 30 * on

    planned = recommend(series, 2, 12, promotion)
    never = recommend(series, 2, 12, promotion.mul(np.arange(122) < 120, axis=0))

    for one, other in zip(planned.members, never.members, strict=True):
        effect = one.forecast / other.forecast if multiplies else one.forecast - other.forecast
        assert effect.tolist() == pytest.approx([1, 1.5] if multiplies else [0, 30], rel=0.03)


def test_future_regressor_values_are_never_invented():
    with pytest.raises(LagwiseError, match="needs future values of price"):
        auto_forecast(seasonal_sales(), 3, regressors=pd.DataFrame({"price": arma(0, 122)}))


def test_a_regressor_that_cannot_be_measured_is_named_in_a_note():
    launch = pd.DataFrame({"launch": np.arange(123) > 120})

    assert "launch" in recommend(seasonal_sales(), 3, 12, launch).notes[0]


def test_hourly_data_get_their_week_as_well():
    hours = pd.date_range("2024-01-01", periods=24 * 7 * 21, freq="h")
    truth = 100 + 10 * np.sin(2 * np.pi * hours.hour / 24) - 20 * (hours.day_of_week > 4)
    series = pd.Series(truth + arma(0, len(hours), ar=[0.5]), hours).iloc[:-168]
    series.iloc[::97] = np.nan

    found = auto_forecast(series, 168)

    # Without the week, the best flat level would still be 5.7 off on average.
    assert np.mean(np.abs(found["forecast"].to_numpy() - truth[-168:])) < 2.5
    assert "weekly season" in found.attrs["notes"][0]


def test_a_long_cycle_shifts_the_blend_towards_sarima():
    # An AR(2) that swings with a period of 10; its best forecast follows from the recursion.
    values = arma(0, 600, ar=[1.58, -0.96])
    best = list(values[-2:])
    for _ in range(5):
        best.append(1.58 * best[-1] - 0.96 * best[-2])

    found = auto_forecast(values, 5)["forecast"]

    assert found.tolist() == pytest.approx(best[2:], abs=0.25 * values.std())
