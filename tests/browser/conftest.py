import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, Server, User, launch


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def context(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as opened:
        yield opened


@pytest.fixture
def user(context, server):
    """On the first page, with no analysis kept. A script error or an outside request fails."""
    for kept in server.data.rglob("*"):
        if kept.is_file() and kept.name != "cookie-secret":
            kept.unlink(missing_ok=True)
    found = User(context.new_page(), server.url).open(f"/?token={server.token}")
    yield found
    assert found.faults == []
