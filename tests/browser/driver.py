"""The app in a process of its own, and a user of it in Chromium. The benchmarks use these too."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP team.test 127.0.0.1",  # an origin that is not a secure context
]
PATIENCE_MS = 60_000
# Playwright's own polling needs eval, which the app's content security policy forbids.
UNTIL_SETTLED = """async (patience) => {
    const settled = () => document.body.dataset.state === "idle"
        && document.querySelector(`.page-${location.pathname.split("/").pop()} .region > *`)
        && !document.querySelector(".waiting, .slider:not(:has([role=slider]))")
        && !document.querySelector(".chart:not(:has(.main-svg)), .dash-graph--pending");
    for (let calm = 0, began = Date.now(); calm < 3; calm = settled() ? calm + 1 : 0) {
        if (Date.now() - began > patience) throw Error(`Still ${document.body.dataset.state}`);
        await new Promise((resume) => setTimeout(resume, 20));
    }
}"""


class Server:
    def __init__(self, folder, *flags, command=(sys.executable, str(ROOT / "app.py")), **env):
        self.data = Path(folder) / "analyses"
        self.process = subprocess.Popen(
            [*command, "--port=0", "--no-browser", *flags],
            cwd=folder,
            env=os.environ | {"LAGWISE_DATA": str(self.data)} | env,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.address = next(w for w in self.process.stdout.readline().split() if "://" in w)
        self.url, self.token = self.address.split("/?token=")
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


class User:
    """Every method waits until the page has settled."""

    def __init__(self, page, url):
        self.page, self.url, self.faults = page, url, []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("request", self._watch)

    def _watch(self, request):
        if not request.url.startswith((self.url, "data:", "blob:", "file:")):
            self.faults.append(f"outside request to {request.url}")

    def settle(self):
        self.page.evaluate(UNTIL_SETTLED, PATIENCE_MS)
        return self

    def open(self, path="/"):
        self.page.goto(self.url + path)
        return self.settle()

    def region(self, name):
        return self.page.locator(f"[data-region={name}]")

    def text(self, name=None):
        return (self.region(name) if name else self.page.locator("body")).inner_text()

    @property
    def strip(self):
        return self.region("shell-strip").get_by_role("listitem").all_inner_texts()

    def step(self, name):
        self.region("shell-stepper").get_by_role("link", name=name).click()
        return self.settle()

    def next(self):
        self.page.get_by_role("link", name="Next").click()
        return self.settle()

    def click(self, name, within=None, role="button"):
        scope = self.region(within) if within else self.page
        scope.get_by_role(role, name=name).first.click()
        return self.settle()

    def ask(self, question):
        return self.click(question, role="tab")

    def switch(self, name):
        return self.click(name, role="switch")

    def unfold(self, summary):
        self.page.locator("details:not([open]) > summary", has_text=summary).first.click()
        return self

    def field(self, label, within=None):
        scope = self.region(within) if within else self.page
        caption = self.page.get_by_text(label, exact=True)
        return scope.locator("label").filter(has=caption).locator("input, select, textarea").first

    def type(self, label, value, within=None):
        self.field(label, within).fill(str(value))
        self.field(label, within).press("Enter")
        return self.settle()

    def select(self, label, option, within=None):
        self.field(label, within).select_option(label=str(option))
        return self.settle()

    def sample(self, name):
        self.field("Or try a sample").select_option(f'"{name}.csv"')
        return self.settle()

    def upload(self, path, zone="Drop a file"):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name=zone).first.click()
        chooser.value.set_files(path)
        return self.settle()

    def update(self, path):
        return self.upload(path, "Update")

    def download(self, name, folder):
        with self.page.expect_download(timeout=PATIENCE_MS) as started:
            self.click(name)
        path = Path(folder) / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def rows(self, label):
        found = self.page.get_by_role("group", name=label, exact=True).locator("tbody tr")
        return found.evaluate_all("rows => rows.map((r) => [...r.cells].map((c) => c.textContent))")

    def traces(self, region, index=0):
        plot = self.region(region).locator(".js-plotly-plot").nth(index)
        return {trace["name"]: trace for trace in plot.evaluate("plot => plot.data")}

    def point(self, region, x, index=0, y=None):
        """Where on the screen a chart shows x, and y if that is given."""
        plot = self.region(region).locator(".js-plotly-plot").nth(index)
        plot.evaluate("plot => plot.scrollIntoView({block: 'center', behavior: 'instant'})")
        offset = "({_fullLayout: all}, [axis, at]) => all[axis]._offset + all[axis].d2p(at)"
        box = plot.bounding_box()
        down = box["height"] / 2 if y is None else plot.evaluate(offset, ["yaxis", y])
        return box["x"] + plot.evaluate(offset, ["xaxis", x]), box["y"] + down

    def click_chart(self, region, x, index=0, y=None):
        at = self.point(region, x, index, y)
        self.page.mouse.move(*at, steps=2)
        self.page.wait_for_timeout(150)  # Plotly throttles hovering, and clicks what is hovered
        self.page.locator(".hoverlayer :is(.legend, .hovertext)").wait_for()
        with self.page.expect_response("**/_dash-update-component*"):
            self.page.mouse.click(*at)
        return self.settle()

    def drag_chart(self, region, first, last):
        self.page.mouse.move(*self.point(region, first))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(region, last), steps=5)
        with self.page.expect_response("**/_dash-update-component*"):
            self.page.mouse.up()
        return self.settle()
