"""Figures for AirPassengers and electric production are statsmodels' and R's."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.simulate import monthly

AIRLINE = "(0,1,1)(0,1,1)12"


def test_next_four_times_gives_the_airline_model(user, tmp_path):
    assert user.page.url.endswith("/plot")
    assert user.strip == ["AirPassengers", "monthly", "log", "d = 1, D = 1", "last 29 held out"]
    assert user.field("Season length").input_value() == "12"

    user.next()
    trail = {row[0]: float(f"{float(row[1]):.2g}") for row in user.rows("Test results")}
    assert list(trail) == ["Raw", "log", "D = 1", "d = 1"]
    assert [trail[name] for name in ("Raw", "log", "d = 1")] == [0.99, 0.42, 0.00025]

    user.next()
    assert "Spikes at lags 1, 3 and 12" in user.text("acf_pacf-charts")
    assert AIRLINE in user.text("acf_pacf-candidates")
    assert "(0,1,3)(0,1,1)12" in user.text("acf_pacf-candidates")

    user.next()
    assert "Hold-out" not in user.text("search-board")
    first = user.switch("Compare models").rows("Leaderboard")[0]
    assert "of 144" in user.text("search-board")
    assert first[:2] == [f"{AIRLINE}Winner", "-483.20"]  # R's AICc is -483.21

    user.next()
    assert user.traces("outlook-future")["Forecast"]["x"][0].startswith("1961-01")
    assert AIRLINE in user.text("outlook-future")
    assert "(1 − 0.402 B)(1 − 0.557 B¹²)" in user.text("outlook-model")
    assert "Residuals look like white noise" in user.text("outlook-model")
    assert "more accurate than repeating last year" in user.text("outlook-verdict")
    assert "Yearly season" in user.ask("Why?").traces("why-parts")
    assert len(user.ask("How good is it?").rows("Backtest")) > 5
    user.ask("Is my SARIMA sound?").click("Training part")
    assert "made again without the hold-out" in user.text("model_checks-verdict")
    assert {"Training fit", "Predicted"} <= set(user.traces("model_checks-fit"))
    assert "Residual PACF" in user.text("model_checks-residuals")
    # R's arima(log(AirPassengers), c(0,1,1), c(0,1,1)): ma1 -0.4018 (0.0896), AIC -483.4.
    ma1 = user.click("All the data").rows("Coefficients")[0][1:3]
    assert list(map(float, ma1)) == pytest.approx([-0.4018, 0.0896], abs=5e-4)
    aic = user.text("model_checks-coefficients").partition("AIC\n")[2].split()[0]
    assert float(aic) == pytest.approx(-483.4, abs=0.05)

    user.switch("Textbook")
    table = pd.read_csv(user.download("Forecast as CSV", tmp_path), index_col="time")
    first_step = table.loc["1961-01-01", ["forecast", "lower_95", "upper_95"]]
    assert first_step.tolist() == pytest.approx([450.42, 419.15, 484.03], abs=0.05)
    assert len(table) == 24


def test_pinned_models_of_three_families_are_compared(user, shared):
    user.upload(shared / "real-files" / "electric-production.csv")
    user.unfold("Date range").type("to", "2009-12-01").type("Points to hold out", 12).click(
        "Decomposed"
    )
    for method, sign in (("Additive", "+"), ("Multiplicative", "%")):
        user.click(method)
        assert set(user.traces("plot-seasons")) == {"Trend", "Season", "Remainder"}
        assert sign in user.text("plot-seasons").partition("and explains")[0]

    user.step("Search").switch("Compare models").step("Transform").click("None")
    assert user.rows("Test results")[0][:2] == ["Raw", "0.289"]
    for d, D in ((0, 0), (1, 0), (1, 1)):
        user.step("Transform").click(str(d), "transform-difference")
        user.click(str(D), "transform-seasonal_difference").step("Search")
        for label, order in (("AR p", 3), ("MA q", 4), ("Seasonal AR P", D), ("Seasonal MA Q", D)):
            user.select(label, order, "search-adopted")
        if user.page.get_by_role("switch", name="Drift", checked=True).count():
            user.switch("Drift")
        user.click("Pin to compare")

    rows = {name: cells for name, *cells in user.rows("Compared models")}
    names = user.region("search-comparison").locator("th").all_inner_texts()[1:]
    seasonal = "SARIMA(3,1,4)(1,1,1)12"
    most = {"ARMA(3,0,4) + mean": 1547.1, "ARIMA(3,1,4)": 1528.9, seasonal: 1277.4}
    assert set(names) == set(most) < set(user.traces("search-holdout"))
    assert all(float(aic) <= most[name] for name, aic in zip(names, rows["AIC"], strict=True))
    assert min(zip(map(float, rows["Refit RMSE"]), names, strict=True))[1] == seasonal
    assert len(set(rows["Group"])) == 3


def test_a_click_on_a_bar_switches_its_lag(user):
    user.open("/acf-pacf")

    user.click_chart("acf_pacf-charts", 3)
    assert "(0,1,[1,3])(0,1,1)12" in user.strip
    user.click_chart("acf_pacf-charts", 12, index=1)
    user.click_chart("acf_pacf-charts", 3)
    assert "(0,1,1)(1,1,1)12" in user.strip

    user.next()
    assert f"above that of the winner, {AIRLINE}" in user.text("search-adopted")


def test_the_leaderboard_follows_the_sliders_sorts_and_adopts(user):
    user.open("/search")

    user.page.get_by_role("slider").nth(1).focus()
    for models in (180, 216):  # the focus must survive a redraw
        user.page.keyboard.press("ArrowRight")
        user.page.get_by_text(f"1–10 of {models}").wait_for()
        user.settle()
    user.switch("Compare models").click("Refit RMSE")
    rows = user.rows("Leaderboard")
    assert [float(row[4]) for row in rows] == sorted(float(row[4]) for row in rows)

    model = re.match(r"\S+\)12", rows[2][0])[0]
    user.click(model, "search-board")
    assert model in user.strip
    assert f"SARIMA{model}, log" in user.text("search-holdout")


def test_families_are_ranked_by_forecast_error(user):
    user.open("/search").unfold("Other ways").switch("Also try other")

    preprocessings = user.rows("Families")

    assert len(preprocessings) == 8
    assert [float(row[2]) for row in preprocessings] == sorted(
        float(row[2]) for row in preprocessings
    )
    assert preprocessings[0][0].startswith(user.strip[2])
    assert user.strip[3] in user.region("search-board").locator(".reading").inner_text()


def test_failing_residuals_offer_the_next_step(user):
    user.open("/acf-pacf").select("Seasonal MA Q", 0).step("Forecast")

    user.ask("Is my SARIMA sound?").click("Spike at lag 12: add sma1")

    assert AIRLINE in user.strip
    assert "look like white noise" in user.text("model_checks-verdict")


def test_forecast_it_for_me_fills_in_every_step(user, tmp_path):
    user.sample("UK gas").page.get_by_role("button", name="Forecast it for me").click()
    user.page.wait_for_url("**/forecast")
    user.settle()

    blend = user.traces("outlook-future")["Forecast"]["y"]
    assert user.ask("Why?").traces("why-method")["Recommended"]["y"] == blend
    assert pd.read_csv(
        user.download("Forecast as CSV", tmp_path)
    ).forecast.tolist() == pytest.approx(blend)
    assert user.step("Transform").text().count("Suggested") == 3


def test_totals_and_the_chance_of_a_target_agree_with_the_chart(user):
    user.open("/forecast")
    upper = user.traces("outlook-future")["80% interval, upper"]["y"][0]

    user.click("Totals and targets").type("to", "1961-01", "outlook-totals").type("Target", upper)

    assert "is 10%" in user.text("outlook-totals")
    assert len(user.click("Quarter").rows("Totals")) == 8


def test_step_1_is_a_plot_on_two_screens(user):
    controls = user.page.locator(":is(a, button, select, input, summary):visible")

    assert controls.count() <= 35
    assert user.page.evaluate("document.documentElement.scrollHeight") <= 2 * 800


def test_step_2_leads_sporadic_demand_to_the_forecast_that_suits_it(user, tmp_path):
    monthly((np.random.default_rng(1).random(120) < 0.3) * 4.0).to_csv(tmp_path / "part.csv")
    assert "A SARIMA does not suit" in user.upload(tmp_path / "part.csv").next().text()

    user.page.get_by_role("button", name="as intermittent demand").click()

    user.page.wait_for_url("**/forecast")
    assert "Stock to hold" in user.settle().text()


def test_zeros_get_a_constant_before_the_log(user, tmp_path):
    monthly(np.random.default_rng(0).poisson(2, 96)).to_csv(tmp_path / "counts.csv")
    user.upload(tmp_path / "counts.csv").next().click("Log")
    assert float(user.field("Added first").input_value()) > 0

    user.type("Added first", 0)

    assert "zero values (the first on 2000-" in user.text("transform-transform")
    assert user.field("Added first").input_value() == "0"  # what was typed stays in view
    assert float(user.step("Plot").step("Transform").field("Added first").input_value()) > 0
