"""How long people wait: python -m benchmarks.waiting [hourly] [daily] [report] [fresh] [tabs]

Times run from a request until the server has sent the content; the browser's drawing is left out.
"""

import base64
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import holidays
import numpy as np
import pandas as pd
import psutil

from tests.browser.client import Client
from tests.browser.driver import ROOT, Server
from tests.simulate import arma, as_source, seasonal_sales

HOURLY = ROOT.parent / "shared" / "real-files" / "pjm-ekpc-hourly.csv"
STEPS = ("/plot", "/transform", "/acf-pacf", "/search")
QUESTIONS = ("why", "accuracy", "latest", "sarima")
CHART, VERDICT = '"Graph"', "past forecasts, it was"
TABS = 20
Figures = dict[str, float]


class Tab(Client):
    """Notes when the texts that it waits for first arrive."""

    def __init__(self, server: Any) -> None:
        super().__init__(server.url, server.token)
        self.arrivals: dict[str, float] = {}

    def ask(self, *arguments: Any, **named: Any) -> Any:
        reply = super().ask(*arguments, **named)
        for text in (CHART, VERDICT):
            if any(text in content for _, content in reply["changed"].values()):
                self.arrivals.setdefault(text, time.perf_counter())
        return reply

    def timed(self, path: str, *actions: Any) -> Figures:
        self.arrivals, began = {}, time.perf_counter()
        self.page(path, *actions)
        self.arrivals["complete"] = time.perf_counter()
        return {name: at - began for name, at in self.arrivals.items()}

    def last_step(self) -> None:
        self.page("/forecast")
        for question in QUESTIONS:
            self.page("/forecast", ("show", "question", question))


def upload(content: bytes, name: str = "data.csv") -> tuple[object, ...]:
    return "upload", False, name, base64.b64encode(content).decode()


def walk(server: Any, number: int) -> None:
    tab = Tab(server)
    tab.page(STEPS[0], upload(as_source(seasonal_sales(number, 144)).content, f"{number}.csv"))
    for path in STEPS[1:]:
        tab.page(path)
    tab.last_step()


@contextmanager
def started() -> Iterator[Any]:
    """A server that has done its imports, and loaded its compiled code."""
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        walk(server, TABS)
        yield server


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def hourly() -> Figures:
    with started() as server:
        tab = Tab(server)
        plotted = tab.timed("/plot", upload(HOURLY.read_bytes()))
        found = {"upload to chart": plotted[CHART], "step 1 complete": plotted["complete"]}
        found["search done"] = [tab.timed(step) for step in STEPS[1:]][-1]["complete"]
        found["step 5 complete"] = seconds(tab.last_step)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        found["peak MB"] = int(status.partition("VmHWM:")[2].split()[0]) / 1024
    with started() as server:
        tab, process = Tab(server), psutil.Process(server.process.pid)
        tab.page("/plot", upload(HOURLY.read_bytes()))
        spent = sum(process.cpu_times()[:2])
        made = tab.timed("/forecast", ("forecast_for_me",))
        found |= {"for me: forecast": made[CHART], "for me: verdict": made[VERDICT]}
        return found | {"for me: CPU": sum(process.cpu_times()[:2]) - spent}


def daily() -> Figures:
    days, calendar = pd.date_range("2021-01-01", "2024-12-31"), holidays.country_holidays("US")
    logs = np.resize([0.2, 0.35, -0.3, 0, -0.05, 0, 0.05], len(days))
    logs += 0.15 * np.sin(2 * np.pi * days.day_of_year / 365.25) + 2e-4 * np.arange(len(days))
    logs += 0.05 * arma(0, len(days), [0.5]) - 0.5 * np.array([day in calendar for day in days])
    with started() as server:
        tab, sales = Tab(server), pd.Series(1000 * np.exp(logs), days).round()
        tab.page("/plot", upload(as_source(sales).content), ("set_calendar", "country", "US"))
        return {"step 5 complete, with its search": seconds(tab.last_step)}


def command(*arguments: object, **settings: str) -> float:
    line = [sys.executable, "-m", "lagwise", "forecast", *map(str, arguments)]
    run = partial(subprocess.run, line, check=True, capture_output=True)
    return seconds(partial(run, env=os.environ | settings))


def report() -> Figures:
    command("data/Nile.csv")
    with tempfile.TemporaryDirectory() as folder:
        return {"forecast --report": command(HOURLY, "--report", Path(folder) / "report.html")}


def fresh() -> Figures:
    with tempfile.TemporaryDirectory() as empty:
        return {"first forecast": command("data/AirPassengers.csv", NUMBA_CACHE_DIR=empty)}


def tabs() -> Figures:
    found = {}
    for name, threads in (("at once", TABS), ("in turn", 1)):
        with started() as server, ThreadPoolExecutor(threads) as pool:
            began = time.perf_counter()
            list(pool.map(partial(walk, server), range(TABS)))
            found[f"{TABS} tabs {name}"] = time.perf_counter() - began
    return found


if __name__ == "__main__":
    for part in (hourly, daily, report, fresh, tabs):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            print(pd.Series(part()).round(1).to_string(), flush=True)
