import mimetypes
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from app import create_app
from components.server.access import single_use_token
from lagwise.cli.serving import Config
from tests.browser.driver import ROOT, Server, User

PATHS = ["/plot", "/transform", "/acf-pacf", "/search", "/forecast"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_every_page_fits_and_axe_finds_nothing_serious(user, scheme, width):
    user.page.emulate_media(color_scheme=scheme)
    user.page.set_viewport_size({"width": width, "height": 900})
    user.sample("UK road casualties").unfold("Drivers").switch("Seat belt law")
    user.step("Forecast").ask("Why?").field("to", "future_values-grid").fill("1")
    user.click("Fill")
    for place in [*PATHS, "What will happen?", "How good is it?", "Is my SARIMA sound?"]:
        (user.open if place in PATHS else user.ask)(place).page.evaluate(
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


def get(server, path, **headers):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


@pytest.mark.parametrize(
    "path",
    ["/", "/plot?token=wrong", "/?token=", "/?token=%C3%A9", "/_dash-layout", "/assets/queue.js"],
)
def test_without_the_token_a_request_is_told_what_to_do(server, path):
    answer = get(server, path)

    assert answer.status == 403
    assert answer.read().startswith(b"Open the address that lagwise printed")


def test_the_token_becomes_a_cookie_for_this_host_name_only(server):
    first = get(server, f"/search?token={server.token}")
    cookie, *attributes = first.headers["Set-Cookie"].split("; ")

    assert first.headers["Location"] == "/search"
    assert {"HttpOnly", "SameSite=Lax"} <= set(attributes)
    assert get(server, "/plot", Cookie=cookie, Host="other.example").status == 400
    policy = get(server, "/plot", Cookie=cookie).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")


def test_the_cookie_that_other_ports_are_sent_opens_no_data(user, browser):
    user.sample("Nile")

    with browser.new_context() as elsewhere:
        elsewhere.add_cookies(user.page.context.cookies())
        page = elsewhere.new_page()
        page.goto(user.url)

        page.get_by_text("Open the address that lagwise printed").wait_for()
        assert "Nile" not in page.content()


def test_a_tap_on_a_chart_is_a_click(browser, server):
    with browser.new_context(
        viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True
    ) as phone:
        user = User(phone.new_page(), server.url).open(f"/?token={server.token}")

        user.page.touchscreen.tap(*user.point("plot-timeline", "1955-07-01"))

        user.page.get_by_text("Did something happen here?").wait_for()
        assert user.field("From", "plot-selection").input_value().startswith("1955-0")


def test_a_base_path_may_be_the_name_of_a_page(context, tmp_path):
    with Server(tmp_path, "--base-path=/forecast") as hosted:
        user = User(context.new_page(), hosted.url).open(f"/?token={hosted.token}")
        # As a proxy that strips the base path asks for step 5.
        cookie = "{name}={value}".format(**context.cookies()[0])
        stripped = get(hosted, "/forecast", Cookie=cookie)

        assert "Forecast" in user.open("/forecast").traces("outlook-future")
        assert stripped.status == 200


def test_cookies_outlive_a_restart_but_not_a_new_fixed_token(tmp_path):
    def status(cookie, fixed_token):
        client = create_app(Config(folder=tmp_path, fixed_token=fixed_token)).server.test_client()
        client.set_cookie(*cookie)
        return client.get("/plot").status_code

    server = create_app(Config(folder=tmp_path, fixed_token="one")).server
    answer = server.test_client().get("/?token=one")
    cookie = answer.headers["Set-Cookie"].partition(";")[0].split("=", 1)

    assert (status(cookie, "one"), status(cookie, "two")) == (200, 403)
    address = f"/?token={single_use_token(server)}"
    assert [server.test_client().get(address).status_code for _ in range(2)] == [302, 403]


def test_scripts_keep_their_type_whatever_the_system_calls_them(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    client = create_app(Config(folder=tmp_path, fixed_token="one")).server.test_client()

    answer = client.get("/assets/queue.js?token=one", follow_redirects=True)

    assert answer.mimetype == "text/javascript"


def test_a_failed_request_of_another_script_does_not_take_the_app_offline(user):
    user.page.evaluate("fetch('/assets/absent.js')")

    assert "Nile" in user.sample("Nile").strip
    user.faults.clear()  # the browser logs the 404


def test_a_port_in_use_is_explained(server, tmp_path, monkeypatch):
    monkeypatch.setenv("LAGWISE_DATA", str(tmp_path))
    command = [sys.executable, ROOT / "app.py", "--no-browser", "--port", str(server.port)]

    ended = subprocess.run(command, capture_output=True, text=True, check=False)

    assert ended.returncode == 2
    assert ended.stderr == f"lagwise: port {server.port} is in use. Choose another with --port.\n"


def test_a_large_upload_never_waits_on_disk(tmp_path):
    (spool := tmp_path / "spool").mkdir()
    with Server(tmp_path, TMPDIR=str(spool)) as running:
        connection = HTTPConnection("127.0.0.1", running.port)
        connection.request(
            "POST", "/_dash-update-component", b"1" * 3_000_000, {"Content-Length": "4000000"}
        )
        for _ in range(400):  # with each, the server takes in more of what was sent
            get(running, "/plot")
        descriptors = [str(x.resolve()) for x in Path(f"/proc/{running.process.pid}/fd").glob("*")]

    assert not [each for each in descriptors if str(spool) in each]
