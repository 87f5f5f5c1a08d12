import openpyxl
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser import planner
from tests.browser.planner import choose, enter, forecast_all, line, names, number, paste
from tests.panel.tables import assert_adds_up, long, stores
from tests.simulate import seasonal_sales


@pytest.fixture
def shops(user, tmp_path):
    stores(Gone=seasonal_sales(8, 30)).to_csv(tmp_path / "stores.csv", index=False)
    user.page.set_viewport_size({"width": 1440, "height": 1000})
    return forecast_all(user, tmp_path / "stores.csv").type("Horizon in months", 6)


def test_one_series_is_planned_too_but_is_not_shown_the_page_at_first(user):
    assert "All series" not in user.text("shell-stepper")

    user.sample("UK gas").click("Forecast it for me").open("/series")
    enter(user, "Override, 1987 Q1", 1500)

    assert number(line(user, "Final")["p2"]) == 1500
    assert "Set to 1,500" in user.step("Forecast").text("overrides-single")
    user.step("Plot").open("/series").ask("Orders").type("On hand", 100)
    ((_, order, *_, level),) = user.rows("Order list")
    assert number(order) == pytest.approx(number(level) - 100, abs=1)


def test_from_a_file_to_next_months_score(shops, tmp_path):
    user = shops
    stores(50).groupby("store").tail(4).to_csv(tmp_path / "next.csv", index=False)
    assert names(user)[:3] == ["Total", "South", "Deal"]
    assert not Axe().run(user.page).violations_count
    assert names(user.click("Exceptions")) == ["Total", "South, Gone"]
    user.click("All", "grid-toolbar").type("Find a series", "oban")
    user.page.locator("#planning-grid .name", has_text="North, Oban").first.wait_for()  # debounced
    assert names(user.settle()) == ["Total", "North, Oban"]

    choose(user, "North, Oban").type("Reason for overrides", "<b>Festival</b>")
    enter(user, "Override, Total", "+50%")
    assert number(line(user, "Final")["p2"]) == pytest.approx(
        1.5 * number(line(user, "Statistical")["p2"]), abs=2
    )
    user.click("Open in the five steps").page.wait_for_url("**/forecast")
    assert "<b>Festival</b>" in user.settle().text("overrides-single")
    user.click("My model").step("All series").unfold("How it was made")
    assert (names(user), "Your choice" in user.text()) == (["Total", "North, Oban"], True)

    made = planner.table(user, "CSV", tmp_path)
    assert_adds_up(made)
    saved = user.download("Save the analysis", tmp_path)
    user.step("Plot").sample("Nile").upload(saved).step("All series")
    pd.testing.assert_frame_equal(planner.table(user, "CSV", tmp_path), made)

    user.upload(tmp_path / "next.csv", "Update")
    assert "8 values added" in user.text("series-status")
    assert "Hurt" in user.ask("How good were we?").text("looking_back-archive")


def test_typing_pasting_and_the_workbook_are_overrides_that_can_be_undone(shops, tmp_path):
    user = choose(shops, "North")

    planner.cell(user, "Override, Jan 2004").click()
    user.page.keyboard.type("500\t600\n")
    assert [line(user.settle(), "Final")[at] for at in ("p2", "p3")] == ["500", "600"]
    paste(user, "Override, May 2004", "1\t2\t3")
    assert "room for 2 periods" in user.text("grid-editor")
    paste(user, "Override, Mar 2004", "700\t800\r\n")
    assert line(user.click("Quarter"), "Final")["p2"] == "1,800"
    assert line(enter(user, "Override, 2004 Q1", "3,600").click("Month"), "Final")["p5"] == "800"
    assert line(user.click("Undo"), "Final")["p2"] == "500"

    book = openpyxl.load_workbook(path := user.download("Workbook", tmp_path))
    header, first, *_ = book["Forecast"].rows
    first[[each.value for each in header].index("override")].value = 9000
    first[-1].value = "Board's target"
    book.save(path)
    user.upload(path, "From the workbook")
    assert line(choose(user, "Total"), "Final")["p2"] == "9,000"
    assert "Board's target" in user.text("series-overriding")


def test_sorting_and_scrolling_outlast_a_visit_to_a_series(user, tmp_path):
    parts = {("R", f"S{n}"): seasonal_sales(n, 14) for n in range(30)}
    long(parts).drop(columns="region").to_csv(tmp_path / "parts.csv", index=False)
    forecast_all(user, tmp_path / "parts.csv")
    body = user.page.locator("#planning-grid .ag-body-viewport")

    user.page.get_by_role("columnheader", name="Series").click()
    assert [row["name"] for row in planner.rows(user.settle())[:4]] == [
        "Total",
        *(f"store S{n}" for n in range(3)),
    ]
    body.evaluate("body => body.scrollTop = 400")
    choose(user, "S16").click("Open in the five steps").page.wait_for_url("**/forecast")
    planner.rows(user.settle().step("All series"))

    assert body.evaluate("body => body.scrollTop") == 400
    assert (
        user.page.get_by_role("columnheader", name="Series").get_attribute("aria-sort")
        == "ascending"
    )


def test_each_way_to_split_the_table_keeps_its_own_choices(shops):
    enter(shops.type("Reason for overrides", "Festival"), "Override, Total", "+50%")

    shops.unfold("Columns").click("store", "columns-roles")

    assert names(shops) == ["Total", "South", "North"]
    assert "Festival" not in shops.text()
    assert "Festival" in shops.click("store", "columns-roles").text()


def test_cancel_keeps_the_rows_so_far_and_resume_goes_on(user, tmp_path):
    parts = {("R", f"S{n}"): seasonal_sales(n, 40) for n in range(60)}
    long(parts).drop(columns="region").to_csv(tmp_path / "parts.csv", index=False)

    user.upload(tmp_path / "parts.csv").page.get_by_role("button", name="Or forecast").click()
    user.page.locator("#planning-grid .name").first.wait_for(timeout=60_000)
    user.click("Cancel")

    assert "Cancelled with" in user.text("series-status")
    user.page.get_by_role("button", name="Resume").click()
    assert "of 60" in planner.finished(user).text("series-figures")
