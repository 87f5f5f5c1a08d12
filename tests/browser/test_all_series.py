import pandas as pd
from axe_playwright_python.sync_playwright import Axe

from tests.panel.tables import assert_adds_up, long, stores
from tests.simulate import seasonal_sales


def names(user):
    user.page.locator("#series-grid .name").first.wait_for()  # the grid's script loads late
    user.page.wait_for_timeout(500)
    return user.page.locator("#series-grid .name").evaluate_all(
        "all => all.map((x) => [x.getBoundingClientRect().top, x.textContent])"
        ".sort((a, b) => a[0] - b[0]).map((x) => x[1])"
    )


def row(user, name):
    return user.page.locator("#series-grid .ag-row", has_text=name)


def test_one_series_has_no_such_page(user):
    assert "All series" not in user.text("shell-stepper")
    assert "holds one series" in user.open("/series").text()


def test_from_a_file_to_next_months_score(user, tmp_path):
    stores(Gone=seasonal_sales(8, 30)).to_csv(tmp_path / "stores.csv", index=False)
    stores(50).groupby("store").tail(4).to_csv(tmp_path / "next.csv", index=False)

    user.upload(tmp_path / "stores.csv").click("Or forecast them all")
    user.page.wait_for_url("**/series")
    assert "Need a look" in user.settle().text("table-status")
    assert (names(user)[0], len(names(user))) == ("Total", 8)
    assert names(user).index("South, Gone") == 1
    assert not Axe().run(user.page).violations_count
    user.field("Find a series").fill("oban")
    assert names(user) == ["Total", "North, Oban"]

    row(user, "Oban").locator(".bi").click()
    user.settle().field("Amount").fill("50")
    user.field("Reason").fill("<b>Festival</b>")
    user.click("Override", "table-overriding")
    assert names(user) == ["Total", "North, Oban"]
    row(user, "Oban").locator(".name").click()
    user.page.wait_for_url("**/forecast")
    assert "<b>Festival</b>" in user.settle().text("overrides-single")
    user.click("My model").step("All series")
    assert "Your choice" in row(user, "Oban").inner_text()

    made = pd.read_csv(user.download("CSV", tmp_path))
    assert_adds_up(made)
    saved = user.download("Save the analysis", tmp_path)
    user.step("Plot").sample("Nile").upload(saved).step("All series")
    pd.testing.assert_frame_equal(pd.read_csv(user.download("CSV", tmp_path)), made)

    user.upload(tmp_path / "next.csv", "Add a newer file")
    assert "Hurt" in user.text("table-overriding")
    assert "8 values added" in user.text("table-status")


def test_each_way_to_split_the_table_keeps_its_own_choices(user, tmp_path):
    stores().to_csv(tmp_path / "stores.csv", index=False)
    user.upload(tmp_path / "stores.csv").click("Or forecast them all")
    user.page.wait_for_url("**/series")
    user.settle().field("Amount").fill("50")
    user.field("Reason").fill("Festival")
    user.click("Override", "table-overriding")

    user.click("store", "table-keys")
    assert sorted(names(user)) == ["North", "South", "Total"]
    assert "Festival" not in user.text()
    assert "Festival" in user.click("store", "table-keys").text()


def test_cancel_keeps_the_rows_so_far_and_resume_goes_on(user, tmp_path):
    parts = {("R", f"S{n}"): seasonal_sales(n, 40) for n in range(60)}
    long(parts).drop(columns="region").to_csv(tmp_path / "parts.csv", index=False)

    user.upload(tmp_path / "parts.csv").page.get_by_role("button", name="Or forecast").click()
    user.page.locator("#series-grid .name").first.wait_for(timeout=60_000)
    user.click("Cancel")

    assert "Cancelled with" in user.text("table-status")
    assert names(user)
    assert "All 61" in user.click("Resume").text("table-listing")
