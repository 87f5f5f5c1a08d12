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


def test_a_driver_is_forecast_until_it_has_future_values_and_has_two_scenarios(user):
    user.sample("UK road casualties").unfold("Drivers").switch("Seat belt law")
    user.next().click("Log").step("Forecast").type("Horizon in months", 3)
    assert "(forecast)" in user.text("outlook-future")

    user.click("Set future values").field("Seat belt law, Jan 1985").evaluate(PASTE, "1\n1\n1\n")
    user.settle().click("Scenario B").field("to", "future_values-grid").fill("0")
    user.click("Fill")

    # Harvey and Durbin (1986) put the law's effect at 23%.
    effect = int(re.search(r"lowered the level by (\d+)%", user.text("why-method"))[1])
    assert 17 <= effect <= 27
    lines = user.ask("What will happen?").traces("outlook-future")
    ratio = np.divide(lines["Forecast"]["y"], lines["Scenario B"]["y"])
    assert ratio == pytest.approx(1 - effect / 100, abs=0.01)
    target = (sum(lines["Forecast"]["y"]) + sum(lines["Scenario B"]["y"])) / 2
    answers = (
        user.click("Totals and targets").type("Target", f"{target:,.0f}").text("outlook-totals")
    )
    first, second = map(int, re.findall(r"is \D*(\d+)%\.", answers))
    assert first < 50 < second
    assert "The backtest used the drivers' actual values." in user.text("outlook-verdict")
    user.ask("How good is it?").unfold("What flatters")
    assert "drivers' actual values" in user.text("accuracy-backtest")


def test_a_lag_is_suggested_and_future_values_come_from_a_file_and_are_questioned(user, tmp_path):
    price = monthly(10 + arma(1, 122, [0.5]))
    sales = 200 - 8 * price.shift(2) + arma(2, 122)
    pd.DataFrame({"sales": sales, "price": price})[2:].to_csv(tmp_path / "shop.csv")
    plan = "Plan for 2010\nmonth,note,price\n2010-02,old,3\n2010-03,new,10.5\n2010-04,new,1099\n"
    (tmp_path / "plan.csv").write_text(plan)
    user.upload(tmp_path / "shop.csv")
    if user.text("reading-question"):
        user.click("sales", "reading-question")

    user.step("Forecast").ask("Why?").unfold("Could another column").click("Use it at lag 2")
    user.upload(tmp_path / "plan.csv", "From a file")

    assert user.field("price, Mar 2010").input_value() == "10.5"
    assert "Is 1,099 right for price" in user.text("future_values-grid")
    assert "price (lag 2) (driver)" in user.traces("why-parts")


def test_typing_on_while_the_last_cell_is_being_saved_loses_nothing(user):
    user.sample("UK road casualties").unfold("Drivers").switch("Petrol price")
    user.step("Forecast").type("Horizon in months", 3).ask("Why?")
    user.field("Petrol price, Jan 1985").focus()

    for value in ("0.11111", "0.12222", "0.13333"):
        user.page.keyboard.type(value, delay=90)
        user.page.keyboard.press("Tab")

    cells = user.settle().region("future_values-grid").locator(".cell input").all()
    assert [cell.input_value() for cell in cells] == ["0.11111", "0.12222", "0.13333"]
    assert "Forecast" in user.traces("why-parts")


def test_a_constant_driver_is_refused_by_name(user, shared):
    user.upload(shared / "hard-cases" / "constant-regressor.csv").click("value", "reading-question")

    user.unfold("Drivers").switch("stores")

    assert "stores is constant" in user.text("effects-drivers")
    assert "1 driver" not in user.strip


def test_a_calendar_effect_is_made_a_regressor(user):
    user.unfold("Calendar").switch("Trading days")

    assert "calendar" in user.strip
    assert "Effects" in user.step("Forecast").ask("Why?").text("why-method")


def test_a_countrys_holidays_lower_daily_demand(user):
    user.sample("Victoria electricity").select("Public holidays", "Australia")

    assert re.search(r"Australia: .* −\d+%", user.step("Forecast").ask("Why?").text("why-method"))


def test_the_holidays_that_were_found_are_named_and_marked(user, shared):
    user.upload(shared / "field" / "madrid-transport.csv").click("metro", "reading-question")

    assert re.search(r"Christmas Day −\d\d%", user.text("found-findings"))
    dots = user.traces("plot-timeline")["Holiday"]
    assert dots["text"][dots["x"].index("2023-12-25")] == "Christmas Day"


def test_a_lockdown_is_found_and_a_click_takes_it_as_it_is(user, tmp_path):
    series = monthly(100 + arma(0, 120)).rename("visits")
    series["2005-03":"2005-06"] -= 30
    series.to_csv(tmp_path / "lockdown.csv")

    assert "Mar 2005 to Jun 2005" in user.upload(tmp_path / "lockdown.csv").text("found-findings")
    assert len(user.traces("plot-timeline")["Unusual"]["x"]) == 4

    assert "Unusual" not in user.click("Take as it is").traces("plot-timeline")
    assert "Unusual" in user.click("Allow for it").traces("plot-timeline")


def test_an_odd_last_point_is_asked_about(user, shared):
    user.upload(shared / "awkward-series" / "partial-last-month.csv")
    assert re.search("Jun 2024.* The odds", user.text("found-findings"))

    assert "The odds" not in user.click("It will last").text("found-findings")
    assert user.click("Undo").click("It is incomplete").field("to").input_value() == "2024-05-01"


def test_a_coming_date_of_an_event_gets_the_effect_of_its_past_ones(user, tmp_path):
    series = monthly(100 + arma(0, 120)).rename("sales")
    series[["2003-04-01", "2006-09-01", "2008-02-01"]] += 40
    series.to_csv(tmp_path / "fairs.csv")
    user.upload(tmp_path / "fairs.csv")
    for start, name in (("April 2003", "Fair"), ("2006-09", "FAIR")):
        user.click("Mark an event").field("From", "plot-selection").fill(start)
        user.field("Name", "plot-selection").fill(name)
        user.click("Mark", "plot-selection")

    user.type("Another date of Fair", "2008-02; 2010-03")

    events = user.step("Forecast").ask("Why?").traces("why-parts")["Events"]["y"]
    assert events[:4] == pytest.approx([0, 0, 40, 0], abs=3)


def test_a_wrong_date_leaves_the_form_as_it_was_filled_in(user):
    user.click("Mark an event").field("Name", "plot-selection").fill("Fair")
    user.field("From", "plot-selection").fill("1955-13-45")

    user.click("Mark", "plot-selection")

    assert user.page.get_by_role("alert").count() == 1
    typed = [user.field(label, "plot-selection").input_value() for label in ("From", "Name")]
    assert typed == ["1955-13-45", "Fair"]


def test_a_dragged_stretch_is_ignored(user):
    user.drag_chart("plot-timeline", "1955-01-01", "1955-06-01")
    user.field("Mark as", "plot-selection").select_option(label="Period to ignore")
    user.field("Name", "plot-selection").fill("Strike")

    user.click("Mark", "plot-selection")

    assert "Strike\nJan 1955 to Jun 1955" in user.text("found-findings")
    assert (
        user.step("Forecast").ask("Is my").traces("model_checks-fit")["Actual"]["y"].count(None)
        == 6
    )


def test_a_second_season_is_found_and_reaches_the_sarima(user, tmp_path):
    days = np.arange(1200)
    values = 50 + 4 * (days % 7 > 4) + 9 * np.sin(2 * np.pi * days / 365.25) + arma(0, 1200, [0.4])
    pd.Series(values, pd.date_range("2020", periods=1200), name="visits").to_csv(tmp_path / "d.csv")

    user.upload(tmp_path / "d.csv").click("Decomposed")

    assert user.field("Season length").input_value() == "7"
    assert {"Season 7", "Season 365"} < set(user.traces("plot-seasons"))
    assert "Yearly season" in user.step("Forecast").ask("Why?").traces("why-parts")
