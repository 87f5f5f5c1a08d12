"""The files that can be taken away."""

import re
from typing import Any

from components.frame import controls
from components.frame.actions import Download, action
from components.frame.cards import fold, icon
from components.tab import Tab
from lagwise.reporting.csv_text import to_csv
from lagwise.reporting.report import report
from lagwise.reporting.script import script_bundle
from lagwise.reporting.tables import TABLES
from lagwise.reporting.workbook import workbook


def file_name(title: str, ending: str) -> str:
    return (re.sub(r"[^\w-]+", "-", title).strip("-")[:60] or "series") + ending


@action
def download_table(tab: Tab, name: str) -> Download:
    study = tab.study
    return Download(file_name(study.title, f"-{name}.csv"), to_csv(TABLES[name](study)).encode())


@action
def download_workbook(tab: Tab) -> Download:
    return Download(file_name(tab.study.title, "-forecast.xlsx"), workbook(tab.study))


@action
def download_report(tab: Tab) -> Download:
    return Download(file_name(tab.study.title, "-report.html"), report(tab.study).encode())


@action
def download_script(tab: Tab) -> Download:
    return Download(file_name(tab.study.title, "-script.zip"), script_bundle(tab.study))


def download_buttons() -> list[Any]:
    others = {name: name.capitalize() for name in ("totals", "components", "backtest")}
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
