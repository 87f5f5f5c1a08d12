"""Step 5's tabs, the seasonally adjusted series, and what must stay in view on a phone."""

import numpy as np
import pandas as pd
import pytest

from lagwise.forecasters.pretrained import is_installed
from tests.browser.driver import Server, User
from tests.simulate import monthly


def test_a_price_index_opens_on_averages_and_is_one_click_from_inflation(user, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.0003, 180)
    index = monthly(100 * np.exp(np.cumsum(np.log(1.03) / 12 + noise))).rename("CPI")
    index.to_csv(tmp_path / "cpi.csv")
    user.upload(tmp_path / "cpi.csv").step("Forecast").click("Recommended")
    assert "Average over 24 months" in user.text("outlook-future")

    lines = (
        user.type("Prediction intervals in %", "30 60, 90%")
        .select("View", "Year-on-year change")
        .traces("outlook-future")
    )

    assert lines["Forecast"]["y"] == pytest.approx([3] * 24, abs=0.5)
    assert {"30% interval", "60% interval", "90% interval"} < set(lines)
    table = pd.read_csv(user.download("Forecast as CSV", tmp_path))
    assert table.yearly_change_percent_lower_60.tolist() == pytest.approx(
        lines["60% interval"]["y"]
    )
    assert "exceeds 5% is under 1%" in user.type("Target in %", "5%").text("outlook-totals")


def test_a_click_on_a_baseline_charts_it_and_the_origins_can_be_set(user):
    user.open("/forecast").ask("How good is it?").type("Past forecasts", 4)
    assert "Over 4 past forecasts" in user.text("accuracy-backtest")
    assert "Oct 1958 to Jan 1959" in user.type("Spread over months", 3).text("accuracy-origins")

    lines = user.click("Seasonal naive").ask("What will happen?").traces("outlook-future")

    assert lines["Forecast"]["y"][:3] == [417, 391, 419]  # the data's first months of 1960
    assert not user.text("accuracy-backtest")
    user.ask("How good is it?").click("SARIMA(0,1,1)")
    assert user.page.get_by_role("button", name="My model", pressed=True).count() == 1


def test_the_recommended_forecast_and_its_backtest_wait_for_no_search(user):
    user.open("/search").page.evaluate(
        """() => {
            for (const name of "pq") dash_clientside.lagwise.send("set_search", [name, [0, 8]], "");
            dash_clientside.lagwise.send("choose", ["across_preprocessing", true], "");
            dash_clientside.lagwise.send("choose", ["forecaster", "Recommended"], "");
        }"""
    )
    user.page.get_by_text("models fitted").wait_for()

    assert "more accurate" in user.step("Forecast").text("outlook-verdict")
    user.page.get_by_role("tab", name="How good is it?").click()
    user.page.get_by_text("Your SARIMA joins").wait_for()
    assert "Recommended" in [row[0] for row in user.rows("Backtest")]
    user.step("Plot").sample("Nile")  # which ends the search


def test_intermittent_demand_gets_its_mean_and_a_stock(user, tmp_path):
    monthly((np.random.default_rng(1).random(240) < 0.3) * 1.0).to_csv(tmp_path / "part.csv")
    user.upload(tmp_path / "part.csv").step("Forecast").click("Recommended")

    lines = (
        user.type("Lead time in months", 2)
        .type("Service level in %", "99,5")
        .traces("outlook-future")
    )

    assert lines["Forecast"]["y"][0] == pytest.approx(0.3, abs=0.1)
    assert "A stock of 2 covers the next 2 months" in user.text("outlook-stock")  # 0.3² > 0.5%


def test_a_decimal_comma_in_a_whole_number_is_refused_as_typed(user):
    user.open("/forecast").type("Horizon in months", "12,5")

    assert "12,5 is not a whole number" in user.text("forecast-horizon")


def test_the_seasonally_adjusted_series_downloads_with_components_that_add_up(user, tmp_path):
    charted = user.click("Adjusted").traces("plot-seasons")["Seasonally adjusted"]["y"]

    table = pd.read_csv(user.download("With components", tmp_path), index_col="time")

    assert table["Seasonally adjusted"].tolist() == pytest.approx(charted)
    assert table.iloc[:, 2:].sum(axis=1).tolist() == pytest.approx(table["Value"].tolist())


def test_on_a_phone_results_names_and_the_next_step_stay_in_view(user):
    def is_in_view(locator):
        user.page.wait_for_timeout(700)  # for the scrolling
        box = locator.bounding_box()
        return 0 <= box["x"] <= 390 - box["width"] and -box["height"] < box["y"] < 600

    user.page.set_viewport_size({"width": 390, "height": 600})
    user.next().click("None")
    assert is_in_view(user.page.locator(".results .chart").first)

    user.step("Forecast").ask("How good is it?")
    cells = user.page.locator(".grid .current td")
    cells.first.scroll_into_view_if_needed()
    assert is_in_view(cells.nth(1))
    cells.last.scroll_into_view_if_needed()
    assert is_in_view(cells.first)


def test_the_pretrained_switch_needs_the_extra_and_weights_that_load(user, context, tmp_path):
    assert bool(user.open("/forecast").text("forecast-pretrained_member")) == is_installed()
    (tmp_path / "chronos.py").write_text(
        "class BaseChronosPipeline:\n"
        "    def from_pretrained(name, **_):\n"
        "        raise OSError('no such folder')\n"
    )

    with Server(tmp_path, PYTHONPATH=str(tmp_path), LAGWISE_WEIGHTS="weights") as server:
        other = User(context.new_page(), server.url).open(f"/forecast?token={server.token}")
        other.switch("Add a pretrained model")

        assert "weights could not be loaded" in other.text("forecast-pretrained_member")
        assert "Forecast" in other.traces("outlook-future")
        other.page.close()
