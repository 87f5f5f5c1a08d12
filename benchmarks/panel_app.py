"""The All series page in Chromium: the Walmart stores from the click, and a grid of many rows.

python -m benchmarks.panel_app [--rows N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from tests.browser import driver, planner
from tests.browser.driver import Server, User, launch

STORES = Path(__file__).resolve().parents[2] / "shared" / "real-files" / "walmart-stores.csv"
# From the click or the key to the grid's last change.
WATCH = """() => {
    window.watcher?.disconnect();
    for (const kind of ["keydown", "pointerdown"]) {
        addEventListener(kind, () => (window.began = performance.now()), true);
    }
    window.watcher = new MutationObserver(() => (window.shownAfter = performance.now() - began));
    const changes = { childList: true, characterData: true, subtree: true };
    watcher.observe(document.getElementById("planning-grid"), changes);
}"""


def forecast_all(user: User, label: str) -> None:
    user.step("All series")
    started = time.perf_counter()
    user.page.get_by_role("button", name="Forecast them all").click()
    user.page.locator("#planning-grid .series").first.wait_for()
    first = time.perf_counter() - started
    user.page.locator(".key-figures").wait_for(timeout=3_600_000)
    user.settle()
    print(
        f"{label}: first row after {first:.1f} s, all after {time.perf_counter() - started:.1f} s"
    )


def parts(path: Path, count: int) -> Path:
    """Short series, as it is the grid that is measured."""
    names = [f"Part {number}" for number in range(count)]
    index = pd.MultiIndex.from_product([names, pd.date_range("2025", periods=7, freq="MS")])
    demand = np.random.default_rng(0).poisson(50, len(index))
    pd.Series(demand, index, name="demand").rename_axis(["part", "month"]).to_csv(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000, help="300 or more")
    rows = parser.parse_args().rows
    driver.PATIENCE_MS = 600_000  # a slow result is still a result
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder) as server,
        sync_playwright() as run,
    ):
        page = launch(run).new_page(viewport={"width": 1440, "height": 900})
        user = User(page, server.url)
        page.set_default_timeout(120_000)
        user.open(f"/?token={server.token}")
        user.upload(STORES).select("Store", "1", "reading-question").click("Weekly_Sales")
        forecast_all(user, "45 stores")
        user.step("Plot").upload(parts(Path(folder) / "parts.csv", rows))
        user.select("part", "Part 0", "reading-question")
        forecast_all(user, f"{rows:,} parts")
        heading = page.get_by_role("columnheader", name="Error")
        for name, step in {
            "overriding the total": lambda: planner.enter(user, "Override, Total", "+10%"),
            "choosing a series": lambda: planner.choose(user, planner.rows(user)[2]["name"]),
            "overriding it": lambda: planner.enter(user, "Override, Total", "500"),
            "sorting": lambda: heading.click() or user.settle(),
            "finding": lambda: user.type("Find a series", "77"),
        }.items():
            page.evaluate(WATCH)
            step()
            print(f"{name}: shown after {page.evaluate('window.shownAfter'):.0f} ms")


if __name__ == "__main__":
    main()
