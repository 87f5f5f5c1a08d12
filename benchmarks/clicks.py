"""How long a click takes to show in Chromium, on AirPassengers.

python -m benchmarks.clicks
"""

import statistics
import tempfile
from collections.abc import Callable, Iterator

from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, User, launch

Step = tuple[str, Callable[[], object]]

# From the click to the frame after the last change to the part of the page that is in view.
STOPWATCH = """
    for (const kind of ["click", "change"])
        addEventListener(kind, (event) => (window.clicked = event.timeStamp), true);
    new MutationObserver((changes) => {
        const parts = changes.map(({target}) => target.parentElement?.closest(".card, .region"));
        const nodes = new Set(parts);
        requestAnimationFrame(() => {
            const boxes = [...nodes].filter(Boolean).map((node) => node.getBoundingClientRect());
            const isInView = boxes.some((box) => box.bottom > 0 && box.top < innerHeight);
            setTimeout(() => isInView && (window.shown = performance.now()));
        });
    }).observe(document, {childList: 1, subtree: 1, characterData: 1, attributeFilter: ["d"]});
"""


def clicks(user: User) -> Iterator[Step]:
    """A walk through all five steps; no result is known to the server beforehand."""

    def press(name: str, within: str | None = None) -> Step:
        return name, lambda: user.click(name, within)

    yield from map(press, ("Decomposed", "Multiplicative"))
    yield "hold-out", lambda: user.type("Points to hold out", 24)
    yield "Next: Transform", user.next
    yield from map(press, ("None", "Box-Cox", "Log"))
    yield from (press(d, "transform-difference") for d in "21")
    yield "Next: ACF / PACF", user.next
    yield from (press(model, "acf_pacf-candidates") for model in ("(0,1,3)", "(1,1,0)"))
    yield "Next: Search", user.next
    yield from (press(name, "search-board") for name in ("BIC", "(0,1,1)(0,1,1)", "More models"))
    yield "pins", lambda: user.switch("Compare models")
    yield "Next: Forecast", user.next
    yield "horizon", lambda: user.type("Horizon in months", 12)
    yield "Textbook", lambda: user.switch("Textbook")
    yield from map(press, ("Recommended", "Undo"))


def short_series(user: User) -> None:
    user.page.add_init_script(STOPWATCH)
    user.open().sample("UK gas")
    for _ in range(4):  # start-up: imports, compiled code and the browser's scripts
        user.next()
    user.step("Plot").sample("AirPassengers")
    waits = []
    for name, click in clicks(user):
        click()
        user.page.wait_for_timeout(400)
        waits.append(user.page.evaluate("shown - clicked"))
        assert waits[-1] > 0, f"{name} changed nothing in view"
        print(f"{waits[-1]:6.0f} ms  {name}")
    print(f"median of {len(waits)} clicks: {statistics.median(waits):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as pw:
        page = launch(pw).new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.address)
        user = User(page, server.url)
        short_series(user)


if __name__ == "__main__":
    main()
