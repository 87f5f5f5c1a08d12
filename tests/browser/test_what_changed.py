"""A planner's update and an analyst's day, in which something is off."""

from tests.browser.planner import finished, forecast_all
from tests.panel.tables import stores
from tests.simulate import seasonal_sales


def test_an_update_names_the_store_that_jumped_and_says_why_the_forecast_moved(user, tmp_path):
    sales = stores(49)
    is_new = sales.month == sales.month.max()
    sales.loc[is_new & (sales.store == "Ayr"), "sales"] *= 2.44
    sales[~is_new].to_csv(tmp_path / "sales.csv", index=False)
    sales[is_new].to_csv(tmp_path / "january.csv", index=False)

    forecast_all(user, tmp_path / "sales.csv").ask("Exceptions")
    assert "Outside the interval was not checked" in user.text()
    finished(user.update(tmp_path / "january.csv")).ask("Exceptions")

    ((name, labels, _, _),) = user.rows("Exceptions")
    assert "Ayr" in name
    assert "Year on year" in labels
    assert "Year on year" not in user.type("Year on year over (%)", "").rows("Exceptions")[0][1]
    assert "Ayr" in user.ask("What moved?").rows("What moved most")[0][0]
    assert user.page.locator(".waterfalllayer .point").count() == 3


def test_an_unusual_last_value_is_named_beside_the_forecast(user, tmp_path):
    sales = seasonal_sales().rename_axis("month").rename("sales")
    sales.iloc[-1] *= 0.6
    sales.to_csv(tmp_path / "sales.csv")

    user.upload(tmp_path / "sales.csv").click("Forecast it for me")

    assert "The latest values are unusual" in user.text()
    assert (
        user.type("Horizon in months", "2 years").field("Horizon in months").input_value() == "24"
    )
    user.click("See them").type("Last months, or a span", "1 quarter")
    assert "Checked 3 latest values against the forecast from before: 1 unusual" in user.text()
