import subprocess
import sys
from http.client import HTTPConnection

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.driver import ROOT

PATHS = ["/plot", "/transform", "/acf-pacf", "/search", "/forecast"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_every_page_fits_and_axe_finds_nothing_serious(user, scheme, width):
    user.page.emulate_media(color_scheme=scheme)
    user.page.set_viewport_size({"width": width, "height": 900})
    user.sample("UK road casualties").unfold("Drivers").switch("Seat belt law")
    user.step("Forecast").field("to", "future-grid").fill("1")
    user.click("Fill")
    for path in PATHS:
        user.open(path).page.evaluate(
            "document.querySelectorAll('details').forEach((d) => d.open = true)"
        )
        user.page.wait_for_timeout(300)  # colours fade in

        violations = Axe().run(user.page).response["violations"]

        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert user.page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_keyboard_keeps_its_place_when_a_choice_redraws_the_page(user):
    user.next().page.keyboard.press("Tab")

    user.page.keyboard.press("Enter")

    assert "no transform" in user.settle().strip
    assert user.page.locator(":focus").inner_text() == "None"


def test_another_host_name_is_refused_and_the_policy_allows_only_the_app(server):
    def answer(host):
        connection = HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", "/plot", headers={"Host": host})
        return connection.getresponse()

    assert answer("attacker.example").status == 400
    assert answer("localhost").headers["Content-Security-Policy"].startswith("default-src 'self';")


def test_a_port_in_use_is_explained(server):
    command = [sys.executable, ROOT / "app.py", "--no-browser", "--port", str(server.port)]

    ended = subprocess.run(command, capture_output=True, text=True, check=False)

    assert ended.returncode == 2
    assert ended.stderr == f"lagwise: port {server.port} is in use. Choose another with --port.\n"
