"""The files that can be taken away."""

import re
from collections.abc import Callable
from typing import Any

from components.frame import controls
from components.frame.actions import Download, action
from components.frame.cards import alert, fold
from components.frame.regions import FIRST, View, region
from components.tab import Tab
from lagwise.errors import DataError
from lagwise.planning.stored import StoredRun
from lagwise.reporting.blocks import frame_of
from lagwise.reporting.csv_text import csv_file
from lagwise.reporting.report import report
from lagwise.reporting.script import script_bundle
from lagwise.reporting.tables import AS_CSV
from lagwise.reporting.workbook import workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import SUFFIX, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table.opening import alone
from lagwise.workspace.table.study import TableStudy

FILES: dict[str, Callable[[Analysis], bytes]] = {
    "forecast.xlsx": lambda analysis: workbook(alone(analysis)),
    "report.html": lambda analysis: report(alone(analysis)).encode(),
    "script.zip": lambda analysis: script_bundle(SeriesForecast(analysis)),
}


def file_name(title: str, ending: str) -> str:
    return (re.sub(r"[^\w-]+", "-", title).strip("-")[:60] or "series") + ending


@action
def download(tab: Tab, kind: str) -> Download:
    """One of FILES, or a table as CSV."""
    title = tab.study.data.named(tab.analysis.title)
    if kind in FILES:
        return Download(file_name(title, f"-{kind}"), FILES[kind](tab.analysis))
    if (frame := frame_of(AS_CSV[kind](SeriesForecast(tab.analysis)))) is None:
        raise DataError(f"This forecast has no {kind} to list.")
    return Download(file_name(title, f"-{kind}.csv"), csv_file(frame))


@region(FIRST)
def buttons(view: View) -> Any:
    others = {name: name.capitalize() for name in ("totals", "components", "effects", "backtest")}
    others |= {
        "fitted": "SARIMA's fitted values",
        "leaderboard": "Leaderboard",
        "settings": "Settings",
    }
    return [
        controls.button("Forecast as CSV", download, "forecast", look="soft", symbol="download"),
        controls.button(
            "Excel workbook", download, "forecast.xlsx", symbol="file-earmark-spreadsheet"
        ),
        controls.button("Report", download, "report.html", symbol="file-earmark-text"),
        controls.button("Python script", download, "script.zip", symbol="file-earmark-code"),
        fold(
            "More tables as CSV",
            *(controls.button(label, download, name) for name, label in others.items()),
        ),
    ]


@action
def save_analysis(tab: Tab) -> Download:
    analysis = tab.analysis
    title = analysis.title if analysis.opened else tab.study.data.named(analysis.title)
    return Download(file_name(title, SUFFIX), to_json(minimised(TableStudy(analysis))))


@action
def forecast_afresh(tab: Tab) -> None:
    tab.hold(tab.analysis.choosing(stored=None))


def saved_notice(saved: StoredRun | None) -> Any:
    afresh = controls.link("Forecast afresh", forecast_afresh)
    return alert([saved.sentence, " ", afresh], "neutral") if saved else None
