import pandas as pd

from lagwise.io import MAX_BYTES
from tests.simulate import arma, seasonal_sales


def test_a_bad_file_gets_a_message_and_the_analysis_stays(user, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "huge.csv").write_bytes(b"1\n" * (MAX_BYTES // 2 + 1))
    (tmp_path / "cut.lagwise.json").write_text('{"format": "lagwise analysis", "vers')

    for name, words in {
        "empty.csv": "empty",
        "huge.csv": "limit of 20 MB",
        "cut.lagwise.json": "damaged",
    }.items():
        user.upload(tmp_path / name)

        assert words in user.page.get_by_role("alert").inner_text()
        assert user.strip[0] == "AirPassengers"


def test_an_ambiguous_file_is_asked_about(user, tmp_path):
    sales = seasonal_sales()
    pd.DataFrame({"North": sales, "South": sales * 2}).to_csv(tmp_path / "shops.csv")

    user.upload(tmp_path / "shops.csv")
    assert user.strip[0] == "AirPassengers"
    user.click("South", "reading-question")

    assert user.traces("plot-timeline")["South"]["y"] == (sales * 2).tolist()
    assert (
        user.select("Value column", "North").traces("plot-timeline")["North"]["y"] == sales.tolist()
    )


def test_pasted_text_is_read_and_its_repairs_are_listed(user):
    sales = seasonal_sales(n=40)
    text = sales.drop(sales.index[5])[::-1].to_csv(sep="\t", decimal=",", date_format="%b %Y")

    user.unfold("Paste from a spreadsheet").field("Rows of dates and values").fill(text)
    user.click("Read it")

    (trace,) = user.traces("plot-timeline").values()
    assert trace["y"] == [*sales[:5], None, *sales[6:]]
    assert user.region("reading-what_was_read").locator("li").count() >= 2
    assert user.region("reading-what_was_read").locator("td.value").count() > 5


def test_one_store_is_picked_from_a_long_table(user, shared):
    user.upload(shared / "real-files" / "walmart-stores.csv")
    user.select("Store", "20", "reading-question").click("Weekly_Sales", "reading-question")

    assert user.strip[:2] == ["walmart-stores, Store 20", "weekly"]
    assert "Forecast" in user.step("Forecast").traces("outlook-future")


def test_a_long_chart_keeps_its_peak_and_regains_detail_on_zoom(user, tmp_path):
    series = pd.Series(arma(0, 20_000, [0.5]), pd.date_range("1950", periods=20_000), name="level")
    series.iloc[12_345] = 50
    series.to_csv(tmp_path / "long.csv")

    def points_in_1960():
        return sum(x.startswith("1960") for x in user.traces("plot-timeline")["level"]["x"])

    user.upload(tmp_path / "long.csv")
    assert max(user.traces("plot-timeline")["level"]["y"]) == 50
    assert points_in_1960() < 50

    user.drag_chart("plot-timeline", "1959-01-01", "1962-01-01")
    assert points_in_1960() == 366


def test_markup_stays_text_in_pages_charts_and_report(user, tmp_path):
    markup = "<img src=x onerror=alert(1)><b>%{y}</b>&amp;"
    path = tmp_path / "<i>sales.csv"
    seasonal_sales().rename(markup).rename_axis("month").to_csv(path)

    user.upload(path).click_chart("plot-timeline", "2003-01-01")
    assert markup in user.text("plot-timeline")
    user.field("Name", "plot-selection").fill("</script><b>x")
    user.click("Mark", "plot-selection")

    assert (
        "</script><b>x"
        in user.region("plot-timeline").locator(".shape-label-text").all_text_contents()
    )
    assert user.page.locator("main b, main img").count() == 0
    report = user.step("Forecast").download("Report", tmp_path)
    user.page.goto(report.as_uri())
    assert user.page.locator("h1").inner_text() == f"Forecast of {markup}"
    assert user.page.locator("main b, main img, main i").count() == 0
    assert user.page.locator(".js-plotly-plot").count() >= 10
