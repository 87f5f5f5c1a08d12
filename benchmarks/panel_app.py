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

from tests.browser import driver
from tests.browser.driver import Server, User, launch

STORES = Path(__file__).resolve().parents[2] / "shared" / "real-files" / "walmart-stores.csv"
SCROLL = """async () => {
    const cell = document.querySelector("#series-grid .ag-row:not(.ag-row-pinned) .opens");
    let view = cell;
    while (view.scrollHeight <= 9 * view.clientHeight + 999) view = view.parentElement;
    const frames = [];
    for (let frame = 0, last = performance.now(); frame < 120; frame++) {
        view.scrollTop += 100;
        await new Promise(requestAnimationFrame);
        frames.push(performance.now() - last);
        last = performance.now();
    }
    if (view.scrollTop < 1000) throw Error("The grid did not scroll");
    return frames;
}"""
CHANGE = """async ([method, ...values]) => {
    const began = performance.now();
    dash_ag_grid.getApi("series-grid")[method](...values);
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def forecast_all(user: User, label: str) -> None:
    user.step("All series")
    started = time.perf_counter()
    user.page.get_by_role("button", name="Forecast them all").click()
    user.page.locator("#series-grid .opens").first.wait_for()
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
        median, slow = np.percentile(page.evaluate(SCROLL), [50, 95])
        print(f"scrolling: {median:.0f} ms a frame, and {slow:.0f} ms at the 95th percentile")
        for name, call in {
            "sorting": ["applyColumnState", {"state": [{"colId": "total", "sort": "desc"}]}],
            "finding": ["setGridOption", "quickFilterText", "77"],
        }.items():
            print(f"{name}: {page.evaluate(CHANGE, call):.0f} ms")
        user.field("Amount").fill("10")
        user.field("Reason").fill("A promotion")
        started = time.perf_counter()
        user.click("Override", "table-overriding")
        print(f"overriding the total: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
