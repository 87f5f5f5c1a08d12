import re

import numpy as np
import pandas as pd
import pytest

from tests.simulate import arma, monthly

PASTE = """(input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    input.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def test_a_driver_needs_future_values_and_has_two_scenarios(user):
    user.sample("UK road casualties").unfold("Drivers").switch("Seat belt law")
    user.next().click("Log").step("Forecast").type("Horizon in months", 3)
    assert "needs future values of Seat belt law" in user.text("forecast-future")

    user.field("Seat belt law, Jan 1985").evaluate(PASTE, "1\n1\n1\n")
    user.settle().click("Scenario B").field("to", "future-grid").fill("0")
    user.click("Fill")

    # Harvey and Durbin (1986) put the law's effect at 23%.
    effect = int(re.search(r"lowered the level by (\d+)%", user.text("model-coefficients"))[1])
    assert 17 <= effect <= 27
    lines = user.traces("forecast-future")
    ratio = np.divide(lines["Forecast"]["y"], lines["Scenario B"]["y"])
    assert ratio == pytest.approx(1 - effect / 100, abs=0.01)
    assert "drivers' actual values" in user.text("forecast-backtest")
    target = (sum(lines["Forecast"]["y"]) + sum(lines["Scenario B"]["y"])) / 2
    for scenario, likely in (("Scenario B", True), ("Scenario A", False)):
        chance = user.click(scenario).type("Target", f"{target:,.0f}").text("totals-answers")
        assert (int(re.search(r"is \D*(\d+)%\.", chance)[1]) > 50) == likely


def test_typing_on_while_the_last_cell_is_being_saved_loses_nothing(user):
    user.sample("UK road casualties").unfold("Drivers").switch("Petrol price")
    user.step("Forecast").type("Horizon in months", 3).field("Petrol price, Jan 1985").focus()

    for value in ("0.11111", "0.12222", "0.13333"):
        user.page.keyboard.type(value, delay=90)
        user.page.keyboard.press("Tab")

    cells = user.settle().region("future-grid").locator(".cell input").all()
    assert [cell.input_value() for cell in cells] == ["0.11111", "0.12222", "0.13333"]
    assert "Forecast" in user.traces("forecast-future")


def test_a_constant_driver_is_refused_by_name(user, shared):
    user.upload(shared / "hard-cases" / "constant-regressor.csv").click("value", "reading-question")

    user.unfold("Drivers").switch("stores")

    assert "stores is constant" in user.text("effects-drivers")
    assert "1 driver" not in user.strip


def test_a_calendar_effect_is_suggested_and_added(user):
    user.unfold("Calendar").click("Add", "effects-calendar_proposals")

    assert "calendar" in user.strip
    assert "Effects" in user.step("Forecast").text("model-coefficients")


def test_a_countrys_holidays_lower_daily_demand(user):
    user.sample("Victoria electricity").unfold("Calendar").select("Public holidays of", "Australia")

    assert "lowered" in user.step("Forecast").text("model-coefficients")


def test_the_niles_drop_is_proposed_and_accepted(user):
    user.sample("Nile")
    proposal = user.region("effects-shock_proposals").locator("li", has_text="1899")

    proposal.get_by_role("button", name="Accept").click()

    assert "1 shock" in user.settle().strip
    assert re.search("1899.* lowered the level", user.step("Forecast").text("model-coefficients"))


def test_an_accepted_proposal_keeps_its_whole_stretch(user, tmp_path):
    series = monthly(100 + arma(0, 120)).rename("visits")
    series["2005-03":"2005-06"] -= 30
    series.to_csv(tmp_path / "lockdown.csv")

    user.upload(tmp_path / "lockdown.csv").click("Accept").unfold("Shocks")

    assert "One-off, Mar 2005 to Jun 2005" in user.text("effects-shocks")


def test_a_dragged_stretch_is_ignored(user):
    user.drag_chart("plot-timeline", "1955-01-01", "1955-06-01")
    user.field("Mark as", "plot-selection").select_option(label="Period to ignore")
    user.field("Label", "plot-selection").fill("Strike")

    user.click("Mark", "plot-selection").unfold("Shocks")

    assert "Period to ignore, Jan 1955 to Jun 1955: Strike" in user.text("effects-shocks")
    assert user.step("Forecast").traces("forecast-future")["Actual"]["y"].count(None) == 6


def test_a_second_season_is_found_removed_and_added_again(user, tmp_path):
    days = np.arange(1200)
    values = 50 + 4 * (days % 7 > 4) + 9 * np.sin(2 * np.pi * days / 365.25) + arma(0, 1200, [0.4])
    pd.Series(values, pd.date_range("2020", periods=1200), name="visits").to_csv(tmp_path / "d.csv")

    user.upload(tmp_path / "d.csv").unfold("Further seasons")
    assert user.field("Season length").input_value() == "7"
    assert {"Season 7", "Season 365"} < set(user.traces("plot-decomposition"))

    user.click("Remove Yearly season")
    assert "1 further season" not in user.strip
    user.click("Add", "effects-season_proposals")

    assert "early season" in user.step("Forecast").text("model-coefficients")
