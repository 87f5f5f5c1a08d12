"""The files that can be taken away."""

import re
from typing import Any

from components.frame import controls
from components.frame.actions import Download, action
from components.frame.cards import alert, fold, icon
from components.tab import Tab
from lagwise.errors import DataError
from lagwise.planning.stored import StoredRun
from lagwise.reporting.csv_text import csv_file
from lagwise.reporting.report import report
from lagwise.reporting.script import script_bundle
from lagwise.reporting.tables import AS_CSV
from lagwise.reporting.workbook import workbook
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import SUFFIX, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table.opening import alone
from lagwise.workspace.table.study import TableStudy


def file_name(title: str, ending: str) -> str:
    return (re.sub(r"[^\w-]+", "-", title).strip("-")[:60] or "series") + ending


def _of_series(tab: Tab, ending: str, content: bytes) -> Download:
    return Download(file_name(tab.study.data.named(tab.analysis.title), ending), content)


@action
def download_table(tab: Tab, name: str) -> Download:
    if not (table := AS_CSV[name](SeriesForecast(tab.analysis))):
        raise DataError(f"This forecast has no {name} to list.")
    return _of_series(tab, f"-{name}.csv", csv_file(table.frame))


@action
def download_workbook(tab: Tab) -> Download:
    return _of_series(tab, "-forecast.xlsx", workbook(alone(tab.analysis)))


@action
def download_report(tab: Tab) -> Download:
    return _of_series(tab, "-report.html", report(alone(tab.analysis)).encode())


@action
def download_script(tab: Tab) -> Download:
    return _of_series(tab, "-script.zip", script_bundle(SeriesForecast(tab.analysis)))


@action
def save_analysis(tab: Tab) -> Download:
    analysis = tab.analysis
    title = analysis.title if analysis.opened else tab.study.data.named(analysis.title)
    return Download(file_name(title, SUFFIX), to_json(minimised(TableStudy(analysis))))


@action
def forecast_afresh(tab: Tab) -> None:
    tab.hold(tab.analysis.choosing(stored=None))


def saved_notice(saved: StoredRun | None) -> Any:
    afresh = controls.button("Forecast afresh", forecast_afresh, look="link")
    return alert([saved.sentence, " ", afresh], "neutral") if saved else None


def download_buttons() -> list[Any]:
    others = {name: name.capitalize() for name in ("totals", "components", "effects", "backtest")}
    others |= {
        "fitted": "SARIMA's fitted values",
        "leaderboard": "Leaderboard",
        "settings": "Settings",
    }
    return [
        controls.button(
            [icon("download"), "Forecast as CSV"], download_table, "forecast", look="soft"
        ),
        controls.button([icon("file-earmark-spreadsheet"), "Excel workbook"], download_workbook),
        controls.button([icon("file-earmark-text"), "Report"], download_report),
        controls.button([icon("file-earmark-code"), "Python script"], download_script),
        fold(
            "More tables as CSV",
            *(controls.button(label, download_table, name) for name, label in others.items()),
        ),
    ]
