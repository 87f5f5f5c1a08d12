"""The three pieces of work in docs/examples.md, click by click. The numbers are R's."""

import pytest

from tests.browser.test_hand_in import clipboard


def estimates(user):
    return {name: float(value) for name, value, *_ in user.rows("Coefficients")}


def test_the_airline_model_from_identification_to_write_up(user, tmp_path):
    user.next().unfold("The tests in full")
    assert user.rows("Unit-root tests")[-1][1:] == ["Stationary"] * 3

    user.next().unfold("As a table")
    assert float(user.rows("ACF and PACF")[0][1]) < -0.3
    user.select("AR p", 0).select("MA q", 0).select("Seasonal AR P", 0).select("Seasonal MA Q", 0)
    user.click_chart("acf_pacf-charts", 1).click_chart("acf_pacf-charts", 12).click_chart(
        "acf_pacf-charts", 23
    )
    assert "(0,1,[1,23])(0,1,1)12" in user.strip

    user.next().switch("Compare models side by side").click("Pin to compare")
    user.next().ask("Is my SARIMA sound?").click("ma23")
    assert estimates(user) == pytest.approx({"ma1": -0.4018, "sma1": -0.5569}, abs=2e-4)
    assert "the model stands" in user.click("Overfit").text("model_checks-neighbours")
    user.click("Copy as LaTeX", "model_checks-written_out")
    assert r"(1 - 0.402 B)(1 - 0.557 B^{12})" in clipboard(user)

    report = user.download("Report", tmp_path).read_text("utf-8")
    for text in ("Phillips-Perron", "Models side by side", "ma23", "Jarque-Bera", "Overfitting"):
        assert text in report


def test_series_m_gets_its_transfer_function(user, shared):
    user.upload(shared / "textbook" / "sales-and-lead.csv").click("value")
    user.next().click("None").click("1", "transform-difference").next().unfold("Transfer functions")

    user.click("Use (3, 0, 1)").select("AR p", 0).select("MA q", 1)
    if not user.page.get_by_role("switch", name="Drift").is_checked():
        user.switch("Drift")

    assert "The long-run gain is 17.1" in user.text("transfers-transfers")
    user.step("Forecast").ask("Is my SARIMA sound?")
    r = {"ma1": -0.5872, "drift": 0.0305, "lead": 4.6941, "lead delta1": 0.7264}
    assert estimates(user) == pytest.approx(r, abs=1e-3)


def test_the_seat_belt_law_as_an_intervention(user):
    user.sample("UK road casualties").next().click("Log").next().unfold("Transfer functions")

    user.select("Input", "Seat belt law").switch("Use it")

    assert "From Feb 1983 to Dec 1984 the cumulative effect is −" in user.text(
        "transfers-transfers"
    )
    assert "Without it" in user.traces("transfers-transfers")
    user.click("Gradual").step("Forecast").ask("Is my SARIMA sound?")
    assert "Seat belt law delta1" in estimates(user)


def test_a_click_on_the_grid_adopts_a_model(user):
    user.step("Search").click_chart("search-grid", 8, y=0)

    assert "(2,1,0)(0,1,0)12" in user.strip


def test_an_intervention_is_marked_with_its_shape(user):
    user.sample("Nile").click("Mark an event").field("From").fill("1899")
    user.field("Mark as").select_option(label="Ramp")
    user.page.get_by_role("button", name="Mark", exact=True).click()

    user.settle().step("ACF / PACF")

    assert user.page.get_by_role("button", name="Ramp", pressed=True).count() == 1
