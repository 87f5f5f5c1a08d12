import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, FIREFOX, Server, User, launch

# Firefox is driven by WebDriver BiDi, which lacks the emulation that Playwright asks for.
UNEMULATED = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")


@pytest.fixture(scope="package")
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(driver):
    if not CHROMIUM:
        pytest.skip("there is no Chromium on the PATH")
    return launch(driver)


@pytest.fixture
def firefox(driver):
    if not FIREFOX:
        pytest.skip("there is no Firefox on the PATH")
    with driver.firefox.launch(channel="moz-firefox", executable_path=FIREFOX) as launched:
        yield launched


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def context(request):
    name = getattr(request, "param", "browser")
    options = {"viewport": {"width": 1440, "height": 900}} | (
        UNEMULATED if name == "firefox" else {}
    )
    with request.getfixturevalue(name).new_context(**options) as opened:
        yield opened


@pytest.fixture
def user(context, server):
    """On the first page. A script error or an outside request fails the test."""
    found = User(context.new_page(), server.url).open(f"/?token={server.token}")
    yield found
    assert found.faults == []
