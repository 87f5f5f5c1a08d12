"""The All series page's job, and what its controls for the whole table do."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from components.frame import controls
from components.frame.actions import Download, GoTo, action
from components.frame.regions import Build, Live, View
from components.frame.steps import ALL_SERIES, FORECAST
from components.results.downloads import file_name
from components.screen import Screen
from components.tab import Tab
from lagwise.errors import SpecError
from lagwise.panel.hierarchy import Key
from lagwise.reporting.csv_text import csv_file
from lagwise.reporting.report import report
from lagwise.reporting.workbook import workbook
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.entry import typed
from lagwise.workspace.steps.study import Study
from lagwise.workspace.table import comparing, opening, review
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView

UNFINISHED = "Some series are not forecast yet. Let the table finish first."

DOWNLOADS: dict[str, Callable[[TableStudy, TableView], bytes]] = {
    "forecasts.csv": lambda study, _: csv_file(study.forecast()),
    "forecasts.xlsx": lambda study, _: workbook(study.analysis),
    "report.html": lambda study, _: report(study.analysis).encode(),
    "accuracy.csv": lambda study, shown: csv_file(review.labelled_accuracy(study, shown)),
    "plans.csv": lambda study, _: csv_file(comparing.plans_table(study)),
    "orders.csv": lambda study, _: csv_file(study.orders),
}


@action
def look(tab: Tab, name: str, value: Any) -> None:
    """Sets one field of how the table is shown."""
    given: Any = tuple(value) if isinstance(value, list) else value
    tab.screen.table = replace(tab.screen.table, **{name: given})


@action
def forecast_all(tab: Tab) -> GoTo:
    """Starts, or goes on after Cancel."""
    reading = tab.study.data.reading
    if reading.keys and not tab.analysis.data.keys:
        analysis = opening.as_table(tab.analysis, reading)
        TableStudy(analysis)
        is_among_them = Study.of(analysis).data.reading.series.equals(reading.series)
        (tab.change_table if is_among_them else tab.open)(analysis)
    tab.jobs.stop_table()
    return GoTo(ALL_SERIES.href)


@action
def set_table(tab: Tab, name: str, value: Any) -> None:
    tab.choose_for_table(**{name: value})


@action
def set_table_horizon(tab: Tab, text: str) -> None:
    tab.choose_for_table(horizon=typed.steps(text, collection_of(tab.analysis.data).frequency))


@action
def cancel_table(tab: Tab) -> None:
    if tab.jobs.table:
        tab.jobs.table.stopped.set()


@action
def open_series(tab: Tab, key: Key) -> GoTo:
    tab.choose_for_table(opened=key)
    tab.screen = Screen(table=tab.screen.table)
    return GoTo(FORECAST.href)


@action
def forget_choices(tab: Tab, key: Key) -> None:
    tab.change_table(tab.analysis.with_own({key: tab.analysis.usual}))


@action
def download_all(tab: Tab, kind: str) -> Download:
    if (study := TableStudy(tab.analysis)).pending:
        raise SpecError(UNFINISHED)
    return Download(
        file_name(tab.analysis.title, f"-{kind}"), DOWNLOADS[kind](study, tab.screen.table)
    )


def csv_button(label: str, kind: str, **more: Any) -> Any:
    return controls.button(label, download_all, f"{kind}.csv", symbol="download", **more)


def finished_study(tab: Tab) -> TableStudy:
    if not (study := TableStudy(tab.analysis)).is_ready:
        raise SpecError(UNFINISHED)
    return study


def chosen_row(view: View, study: TableStudy) -> Key:
    """The user's, or else the total or the first series."""
    wanted = (view.screen.table.row, study.top, next(iter(study.collection.spans)))
    return next(key for key in wanted if key is not None and study.has(key))


def of_table(build: Callable[[View, TableStudy], Any]) -> Build:
    """Draws nothing before the first click, and asks again while series are being forecast."""

    @wraps(build)
    def drawn(view: View) -> Any:
        if view.screen.asking or (view.study.data.reading.keys and not view.analysis.data.keys):
            return None
        study = TableStudy(view.analysis)
        job = view.tab.jobs.start_table(study) if study.pending else None
        if job and job.error:
            raise job.error
        content = build(view, study)
        return Live(content) if job and not job.stopped.is_set() else content

    return drawn


def of_forecast(build: Callable[[View, TableStudy], Any]) -> Build:
    """As `of_table`, and nothing until the forecast is whole."""
    return of_table(
        wraps(build)(lambda view, study: build(view, study) if study.is_ready else None)
    )
