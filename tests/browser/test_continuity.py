"""Nothing is lost or mixed up: across tabs, reloads, restarts, haste and next month's file."""

import pandas as pd
import pytest

from tests.browser.driver import Server, User
from tests.simulate import arma, seasonal_sales


def test_two_tabs_hold_two_analyses_through_reloads(user, context):
    other = User(context.new_page(), user.url).open().sample("Nile")
    user.sample("UK gas")

    assert (user.open("/search").strip[0], other.open("/forecast").strip[0]) == ("UK gas", "Nile")


def test_a_duplicated_tab_starts_the_same_and_goes_its_own_way(user, context):
    user.sample("UK gas")
    with context.expect_page() as opened:
        user.page.evaluate("window.open(location.href)")
    opened.value.wait_for_load_state()
    twin = User(opened.value, user.url).settle()
    assert twin.strip[0] == "UK gas"

    twin.sample("Nile")

    assert user.open().strip[0] == "UK gas"


def test_rapid_clicks_apply_in_order_and_undo_one_by_one(user):
    user.next()
    user.page.evaluate(
        """() => {
            const buttons = document.querySelectorAll("[data-region=transform-difference] button");
            for (const d of [0, 2, 0, 1, 2]) buttons[d].click();
            document.querySelector("[data-region=shell-onward] a").click();
        }"""
    )
    assert "d = 2, D = 1" in user.settle().strip
    assert "(0,2," in user.text("acf_pacf-candidates")

    user.page.go_back()
    assert "d = 1, D = 1" in user.settle().click("Undo").strip
    user.page.keyboard.press("Control+z")
    assert "d = 0, D = 1" in user.settle().strip
    user.page.go_forward()
    assert "d = 1, D = 1" in user.settle().click("Redo").strip


def test_the_second_half_of_a_double_click_acts_only_on_the_same_tool(user):
    def double_click(name, role="button"):
        user.page.get_by_role(role, name=name).first.hover()
        for count in (1, 2):  # slowly, so that the first half has redrawn the page
            user.page.mouse.down(click_count=count)
            user.page.mouse.up(click_count=count)
            user.settle()

    user.type("Points to hold out", 12).click("Analyses")
    double_click("Delete AirPassengers")
    assert "Delete for good" in user.text("shell-kept")
    user.click("Close")
    double_click("Next", "link")
    assert user.page.url.endswith("/transform")

    user.step("Search")
    double_click("More models")
    model = user.region("search-board").locator(".btn-row").first.inner_text()
    double_click(model)
    assert model in user.strip
    assert "21–30 of" in user.text("search-board")


@pytest.fixture
def searching(user, tmp_path):
    """On step 4, in a search that takes most of a minute."""
    hours = pd.date_range("2020", periods=1900, freq="h")
    pd.Series(arma(0, 1900, [0.5], sar=[0.7], period=24), hours).to_csv(tmp_path / "slow.csv")
    user.upload(tmp_path / "slow.csv").step("Search")
    user.page.evaluate(
        """() => {
            for (const [name, most] of Object.entries({ p: 8, q: 8, P: 2, Q: 2 }))
                dash_clientside.lagwise.send("set_search", [name, [0, most]], "");
        }"""
    )
    user.page.get_by_text("models fitted").wait_for()
    return user


def test_cancel_keeps_what_was_fitted_and_another_tab_goes_on_meanwhile(searching, context):
    other = User(context.new_page(), searching.url).open("/search")
    assert other.rows("Leaderboard")[0][1] == "-483.20"

    searching.page.reload()
    searching.page.get_by_text("models fitted").wait_for()
    box = searching.page.evaluate(
        "document.querySelector('[data-click*=cancel_search]').getBoundingClientRect().toJSON()"
    )
    # A slow click, during which the progress goes on changing.
    searching.page.mouse.click(box["x"] + 9, box["y"] + 9, delay=800)
    searching.settle()

    assert "cancelled after" in searching.text("search-board")
    best = searching.region("search-board").locator(".current .btn-row").inner_text()
    assert best in searching.next().strip
    assert "80% interval" in searching.traces("outlook-future")
    assert "stands in for the winner" in searching.step("Search").text("search-adopted")


def test_a_new_upload_during_a_search_replaces_it(searching):
    searching.step("Plot").sample("AirPassengers").step("Search")

    assert searching.rows("Leaderboard")[0][1] == "-483.20"


def test_a_saved_file_restores_every_page(user, context, tmp_path):
    user.sample("UK gas").type("Points to hold out", 12).click("Decomposed").click("Additive")
    user.next().click("Box-Cox").next().select("AR p", 2).next().switch("Compare models").click(
        "Pin to compare"
    )
    user.next().type("Horizon in quarters", 5).click("Totals and targets").type("Target", 4000)
    saved = user.download("Save the analysis", tmp_path)

    other = User(context.new_page(), user.url).open().upload(saved)

    for step in ("Transform", "ACF", "Search", "Forecast"):
        ours, theirs = (
            each.step(step).page.locator(".page").inner_text() for each in (user, other)
        )
        assert ours == theirs
    assert other.strip == user.strip


def test_a_killed_server_loses_nothing(context, tmp_path):
    with Server(tmp_path) as first:
        user = User(context.new_page(), first.url).open(f"/?token={first.token}").sample("Nile")
        user.type("Points to hold out", 7)
    user.page.get_by_role("button", name="Cycles").click()
    user.page.get_by_text("does not answer").wait_for()

    with Server(tmp_path, f"--port={first.port}"):
        user.page.locator("[data-state=idle]").wait_for()  # it reloads by itself
        assert user.strip[-1] == "last 7 held out"
        user.page.close()

        later = User(context.new_page(), first.url).open().click("Analyses").click("Nile")
        assert later.strip[-1] == "last 7 held out"
        later.click("Analyses").click("Delete Nile").click("Delete for good")
        later.switch("Keep in memory only").click("Close").sample("UK gas")
        assert not [
            path for path in tmp_path.rglob("*") if path.is_file() and b"csv" in path.read_bytes()
        ]


def test_next_months_file_keeps_the_model_and_scores_the_forecast(user, tmp_path):
    sales = seasonal_sales().rename("sales")
    sales[:-3].to_csv(tmp_path / "june.csv")
    sales.mask(sales.index == "2005-05-01", 1.5)["2005":].to_csv(tmp_path / "september.csv")
    model = user.upload(tmp_path / "june.csv").step("Forecast").strip[2:4]
    promised = user.traces("outlook-future")["Forecast"]["y"][:3]

    user.update(tmp_path / "september.csv").page.wait_for_url("**/plot")
    user.settle()

    assert user.strip[2:4] == model
    assert len(user.traces("plot-timeline")["sales"]["y"]) == len(sales)
    assert user.traces("plot-since_last_time")["Last forecast"]["y"] == promised
    assert user.unfold("and 1 revised").rows("Revised values")[0][::2] == ["2005-05-01", "1.5"]
    assert user.step("Forecast").traces("outlook-future")["Forecast"]["x"][0].startswith("2010")
