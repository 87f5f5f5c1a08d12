"""Pictures, the clipboard and the keyboard."""

import struct
from html import unescape

import pandas as pd

from tests.simulate import arma


def clipboard(user, kind="text/plain"):
    user.page.context.grant_permissions(["clipboard-read"])
    read = "async (kind) => (await (await navigator.clipboard.read())[0].getType(kind)).text()"
    return user.page.evaluate(read, kind)


def test_a_chart_downloads_fit_for_a_slide(user, tmp_path):
    user.step("Forecast")

    user.region("outlook-future").hover()
    png, svg = (user.download(kind, tmp_path) for kind in ("PNG", "SVG"))

    assert struct.unpack(">II", png.read_bytes()[16:24]) == (1920, 1080)
    for text in ("Passengers: the next", "95% interval", "Actual", "The median forecast goes"):
        assert text in unescape(svg.read_text("utf-8"))


def test_a_table_copies_with_its_numbers_and_its_text(user):
    user.step("Forecast").ask("Is my SARIMA sound?")
    table = user.page.locator(".copyable", has_text="Std. error")

    table.hover()
    table.get_by_role("button", name="Copy").click()

    assert clipboard(user).splitlines()[1].startswith("ma1\t-0.401")
    assert "<table>" in clipboard(user, "text/html")


def test_the_keyboard_moves_between_tabs_and_closes_the_list(user):
    focused = user.page.locator(":focus")
    user.step("Forecast").page.get_by_role("button", name="See the backtest").press("Enter")
    user.settle()
    assert focused.inner_text() == "How good is it?"

    focused.press("ArrowLeft")
    assert user.settle().page.get_by_role("tab", selected=True).inner_text() == "Why?"

    user.click("Analyses").page.keyboard.press("Escape")
    assert "Recent analyses" not in user.settle().text()


def test_a_file_dropped_on_any_step_is_opened(user):
    rows = "Year,Eels\n" + "".join(f"{2000 + n},{n * n % 17}\n" for n in range(24))
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "eels.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""

    user.step("ACF / PACF").page.evaluate(drop, rows)

    user.page.wait_for_url("**/plot")
    assert user.settle().strip[0] == "eels"


def test_a_wide_interval_does_not_flatten_the_history(user):
    user.step("Forecast").type("Horizon in months", 240)
    lines = user.traces("outlook-future")

    plot = user.region("outlook-future").locator(".js-plotly-plot")
    top = plot.evaluate("plot => plot._fullLayout.yaxis.range[1]")

    assert max(lines["Forecast"]["y"]) < top < 1.6 * max(lines["Forecast"]["y"])
    assert max(lines["95% interval, upper"]["y"]) > 2 * top


def test_a_date_field_shows_its_whole_time_of_day(user, tmp_path):
    hours = pd.date_range("2024-01-01 05:00", periods=90, freq="h", tz="Europe/Berlin")
    pd.Series(arma(0, 90), hours, name="load").to_csv(tmp_path / "hours.csv")

    field = user.upload(tmp_path / "hours.csv").unfold("Date range").field("Model from")

    assert "05:00" in field.input_value()
    assert field.evaluate("input => input.scrollWidth <= input.clientWidth")
