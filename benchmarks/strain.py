"""Twenty analyses at once, clicks beside a search, and memory over 500 uploads.

python -m benchmarks.strain
"""

import base64
import json
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

import pandas as pd
import psutil
from tqdm import tqdm

from components.frame.regions import UNEXPECTED
from tests.browser.client import Client
from tests.browser.driver import Server
from tests.simulate import arma, as_source, seasonal_sales

TOGETHER = 20
UPLOADS = 500
PATHS = ["/plot", "/transform", "/acf-pacf", "/search", "/forecast"]


def upload(number: int) -> tuple[object, ...]:
    content = as_source(seasonal_sales(number, 144)).content
    return "upload", False, f"shop{number}.csv", base64.b64encode(content).decode()


def walk(server: Server, number: int) -> list[dict[str, object]]:
    """What each of the five pages shows for one shop."""
    client, shown = Client(server.url, server.token), []
    for path in PATHS:
        regions = client.page(path, *([upload(number)] if path == "/plot" else []))
        page = "".join(regions.values())
        assert not re.search(r"\brefusal\b", page)
        assert UNEXPECTED not in page
        assert set(re.findall(r"shop\d+", page)) == {f"shop{number}"}
        shown.append({name: json.loads(text) for name, text in regions.items()})
    return shown


def together() -> None:
    """Each tab's pages must equal those of a server that has the shops one after another."""
    results = {}
    for name, threads in (("at once", TOGETHER), ("in turn", 1)):
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(folder) as server,
            ThreadPoolExecutor(threads) as pool,
        ):
            walks = pool.map(partial(walk, server), range(TOGETHER))
            results[name] = list(tqdm(walks, name, TOGETHER))
    same = sum(one == other for one, other in zip(*results.values(), strict=True))
    print(f"{same} of {TOGETHER} show the same five pages either way")


def clicks_beside_a_search() -> None:
    hours = pd.date_range("2020", periods=1900, freq="h")
    slow = as_source(pd.Series(arma(0, 1900, [0.5], sar=[0.7], period=24), hours)).content
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        walk(server, 0)  # start-up
        searcher, clicker = (Client(server.url, server.token) for _ in range(2))
        waits: list[float] = []
        actions: list[tuple[object, ...]] = [
            ("upload", False, "slow.csv", base64.b64encode(slow).decode())
        ]
        widen = [("set_search", name, [0, 8]) for name in "pq"]
        with ThreadPoolExecutor() as pool:
            search = pool.submit(searcher.page, "/search", *actions, *widen)
            while not search.done() and len(waits) < 60:
                began = time.perf_counter()
                clicker.page("/transform", ("choose", "holdout", len(waits)))
                waits.append(time.perf_counter() - began)
                time.sleep(0.2)
            server.process.kill()
    print(f"{len(waits)} clicks in a search: median {median(waits):.2f} s, most {max(waits):.2f} s")


def memory() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        process, steady = psutil.Process(server.process.pid), Client(server.url, server.token)
        for number in tqdm(range(1, UPLOADS + 1), "uploads"):
            client = (
                steady if number % 2 else Client(server.url, server.token)
            )  # one busy tab, and new ones
            client.page("/search", upload(number))
            if number % 100 == 0:
                tqdm.write(f"after {number} uploads: {process.memory_info().rss >> 20} MB")


if __name__ == "__main__":
    together()
    clicks_beside_a_search()
    memory()
