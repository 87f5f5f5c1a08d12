"""Takes the manual's pictures: python -m docs.pictures. They look best in the font Inter."""

import tempfile

from playwright.sync_api import sync_playwright

from tests.browser.driver import ROOT, Server, User, launch
from tests.browser.planner import finished

with (
    sync_playwright() as playwright,
    tempfile.TemporaryDirectory() as folder,
    Server(folder) as server,
):
    page = launch(playwright).new_page(viewport={"width": 1440, "height": 900})
    user = User(page, server.url).open(f"/?token={server.token}")

    def take(name: str) -> None:
        page.evaluate("scrollTo({top: 0, behavior: 'instant'}); document.activeElement.blur()")
        page.mouse.move(0, 0)
        page.wait_for_timeout(400)  # colours fade
        page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")

    for name in ("transform", "acf-pacf", "search", "forecast"):
        user.next()
        take(name)
    user.step("Plot").sample("Victoria electricity")
    take("plot")
    user.unfold("Drivers").switch("Temperature")
    user.step("Forecast").click("Recommended").ask("Why?")
    take("why")
    user.step("Plot").sample("Bakery")
    finished(user.step("All series").click("Forecast them all"))
    take("all-series")
