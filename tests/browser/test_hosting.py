"""A team behind nginx, under a sub-path, with the configuration that docs/hosting.md gives."""

import base64
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pandas as pd
import pytest

from tests.browser.driver import ROOT, Server, User
from tests.simulate import arma

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
TOKEN = "known-to-the-proxy"


@contextmanager
def proxy(folder, location):
    """Gives the address. Under a name of its own the page has no navigator.locks."""
    if not NGINX:
        pytest.skip("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://team.test:{port}/lagwise"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    (folder / "users").write_text("ann:{PLAIN}pw\nbob:{PLAIN}pw\n")
    flags = ["--base-path", "/lagwise", "--user-header", "X-Remote-User"]
    with Server(folder, *flags, LAGWISE_TOKEN=TOKEN) as server:
        location = re.search("```nginx(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)[1]
        location = location.replace("8050", str(server.port)).replace("the token", TOKEN)
        with proxy(folder, location.replace("/etc/nginx/lagwise.", f"{folder}/")) as url:
            yield server, url


@pytest.fixture
def visit(browser):
    """Each visit is from a new browser."""
    users = []

    def arrive(url, name=None, path="/", **headers):
        if name:
            headers["Authorization"] = f"Basic {base64.b64encode(f'{name}:pw'.encode()).decode()}"
        page = browser.new_context(extra_http_headers=headers).new_page()
        users.append(User(page, url).open(path))
        return users[-1]

    yield arrive
    for user in users:
        user.page.context.close()
    assert [fault for user in users for fault in user.faults] == []


def test_two_users_each_see_their_own_while_one_searches(team, visit, tmp_path):
    hours = pd.date_range("2020", periods=1900, freq="h")
    pd.Series(arma(0, 1900, [0.5], sar=[0.7], period=24), hours).to_csv(tmp_path / "ann.csv")
    ann = visit(team[1], "ann").upload(tmp_path / "ann.csv").step("Search")
    assert ann.page.evaluate("navigator.locks") is None
    for name in "pq":
        ann.page.evaluate(f"dash_clientside.lagwise.send('set_search', ['{name}', [0, 8]], '')")
    ann.page.get_by_text("models fitted").wait_for()

    bob = visit(team[1], "bob", **{"X-Remote-User": "ann"}).sample("Nile")
    assert "ann.csv" not in bob.click("Analyses").text("shell-kept")
    bob.click("Close")
    bob.page.get_by_role("button", name="Forecast it for me").click()
    bob.page.wait_for_url("**/lagwise/forecast")
    assert bob.settle().download("Forecast as CSV", tmp_path).name == "Nile-forecast.csv"

    # Not by its button, which is gone if the search has ended meanwhile.
    ann.page.evaluate("dash_clientside.lagwise.send('cancel_search', [], '')")
    ann.settle()
    elsewhere = visit(team[1], "ann").click("Analyses").text("shell-kept")
    assert "ann.csv" in elsewhere
    assert "Nile" not in elsewhere


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/lagwise/plot", {"X-Remote-User": "ann"}),
        ("/lagwise/plot", {"X-Remote-User": "ann", "X-Lagwise-Token": "wrong"}),
        ("/lagwise/plot", {"X-Lagwise-Token": TOKEN}),
        (f"/lagwise/?token={TOKEN}", {"X-Remote-User": "ann"}),
        ("/assets/queue.js", {}),
    ],
)
def test_a_name_is_believed_from_the_proxy_alone(team, path, headers):
    connection = HTTPConnection("127.0.0.1", team[0].port)

    connection.request("GET", path, headers=headers)

    assert connection.getresponse().status == 403


def test_without_names_each_browser_is_a_visitor(visit, tmp_path):
    (tmp_path / "large.csv").write_bytes(b"1\n" * 600_000)
    with Server(tmp_path, "--base-path", "lagwise/") as server:
        stripping = f"location /lagwise/ {{ proxy_pass http://127.0.0.1:{server.port}/; }}"
        with proxy(tmp_path, stripping) as url:
            one, other = (visit(url, path=f"/?token={server.token}") for _ in range(2))

            assert "Nile.csv" in one.sample("Nile").open().click("Analyses").text("shell-kept")
            assert "None yet" in other.open().click("Analyses").text("shell-kept")
            assert "more than the proxy" in one.click("Close").upload(tmp_path / "large.csv").text()
            one.faults.clear()  # the browser logs the 413


@pytest.mark.parametrize("trouble", ["return 302 /sign-in", "return 401", "return 502"])
def test_an_edit_outlasts_a_lapsed_sign_in_or_a_server_that_is_down(trouble, team, visit, tmp_path):
    flag = tmp_path / "trouble"
    location = f"""
        location /sign-in {{ default_type text/html; return 200 'Sign in'; }}
        location /lagwise/ {{
            if (-f {flag}) {{ {trouble}; }}
            proxy_pass http://127.0.0.1:{team[0].port};
            proxy_set_header X-Lagwise-Token {TOKEN};
            proxy_set_header X-Remote-User cat;
        }}"""
    with proxy(tmp_path, location) as url:
        user = visit(url).type("Points to hold out", 5)
        flag.touch()

        with user.page.expect_navigation():
            user.field("Points to hold out").fill("7")
            user.field("Points to hold out").press("Enter")
            if "502" in trouble:
                user.page.get_by_text("does not answer").wait_for()
                flag.unlink()
        flag.unlink(missing_ok=True)

        assert user.open("/plot").field("Points to hold out").input_value() == "7"
        assert user.click("Undo").field("Points to hold out").input_value() == "5"
        user.faults.clear()  # the browser logs the failed requests
