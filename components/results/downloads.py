"""The files that can be taken away."""

import re
from dataclasses import replace
from typing import Any

from components.frame import controls
from components.frame.actions import Download, action
from components.frame.cards import alert, fold, icon
from components.tab import Tab
from lagwise.planning.stored import StoredRun
from lagwise.reporting.csv_text import csv_file
from lagwise.reporting.report import report
from lagwise.reporting.script import script_bundle
from lagwise.reporting.tables import TABLES
from lagwise.reporting.workbook import workbook
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.saving import SUFFIX, to_json
from lagwise.workspace.storage.sharing import minimised


def file_name(title: str, ending: str) -> str:
    return (re.sub(r"[^\w-]+", "-", title).strip("-")[:60] or "series") + ending


@action
def download_table(tab: Tab, name: str) -> Download:
    study = tab.study
    return Download(file_name(study.title, f"-{name}.csv"), csv_file(TABLES[name](study)))


@action
def download_workbook(tab: Tab) -> Download:
    return Download(file_name(tab.study.title, "-forecast.xlsx"), workbook(tab.study))


@action
def download_report(tab: Tab) -> Download:
    return Download(file_name(tab.study.title, "-report.html"), report(tab.study).encode())


@action
def download_script(tab: Tab) -> Download:
    return Download(file_name(tab.study.title, "-script.zip"), script_bundle(tab.study))


@action
def save_analysis(tab: Tab) -> Download:
    title = tab.analysis.title if tab.analysis.table else tab.study.title
    return Download(file_name(title, SUFFIX), to_json(minimised(TableStudy(tab.analysis))))


@action
def forecast_afresh(tab: Tab) -> None:
    tab.hold(replace(tab.analysis, stored=None))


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
