"""The All series page's job, and what its controls for the whole table do."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from components.frame.actions import Download, GoTo, action
from components.frame.regions import Build, Live, Regions, View
from components.frame.steps import ALL_SERIES, FORECAST
from components.results.downloads import file_name
from components.tab import Screen, Tab
from lagwise.errors import SpecError
from lagwise.panel.hierarchy import Key
from lagwise.reporting.csv_text import csv_file
from lagwise.reporting.report import report
from lagwise.reporting.workbook import workbook
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.entry import typed
from lagwise.workspace.steps.study import Study
from lagwise.workspace.table import comparing, opening, review
from lagwise.workspace.table.overview import overview
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView

DOWNLOADS: dict[str, Callable[[TableStudy, TableView], bytes]] = {
    "forecasts.csv": lambda study, _: csv_file(study.forecast()),
    "forecasts.xlsx": lambda study, _: workbook(study.analysis),
    "report.html": lambda study, _: report(study.analysis).encode(),
    "accuracy.csv": lambda study, shown: csv_file(review.labelled_accuracy(study, shown)),
    "plans.csv": lambda study, _: csv_file(comparing.plans_table(study)),
    "orders.csv": lambda study, _: csv_file(study.orders),
}


def regions_for(part: str) -> Regions:
    """Those of one tab of the page."""
    return Regions(f"table-{part}", is_shown=lambda screen: screen.table.part == part)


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
    tab.stop_table()
    return GoTo(ALL_SERIES.href)


@action
def cancel_table(tab: Tab) -> None:
    if tab.table_job:
        tab.table_job.stopped.set()


@action
def set_table_horizon(tab: Tab, text: str) -> None:
    horizon = typed.steps(text, collection_of(tab.analysis.data).frequency)
    tab.change_table(tab.analysis.choosing(horizon=horizon))


@action
def open_series(tab: Tab, key: list[str]) -> GoTo:
    tab.change_table(tab.analysis.choosing(opened=tuple(key)))
    tab.screen = Screen(table=tab.screen.table)
    return GoTo(FORECAST.href)


@action
def forget_choices(tab: Tab, key: list[str]) -> None:
    tab.change_table(tab.analysis.with_own({tuple(key): tab.analysis.usual}))


@action
def download_all(tab: Tab, kind: str) -> Download:
    if (study := TableStudy(tab.analysis)).pending:
        raise SpecError("Some series are not forecast yet. Let the table finish first.")
    return Download(
        file_name(tab.analysis.title, f"-{kind}"), DOWNLOADS[kind](study, tab.screen.table)
    )


def finished_study(tab: Tab) -> TableStudy:
    if not (study := TableStudy(tab.analysis)).is_ready:
        raise SpecError("Some series are not forecast yet. Let the table finish first.")
    return study


def chosen_row(view: View, study: TableStudy) -> Key:
    """The user's, or else the total or the first series."""
    found = overview(study)
    wanted = (view.screen.table.row, study.top, next(iter(study.collection.spans)))
    return next(key for key in wanted if key is not None and found.has(key))


def of_table(build: Callable[[View, TableStudy], Any]) -> Build:
    """Draws nothing before the first click, and asks again while series are being forecast."""

    @wraps(build)
    def drawn(view: View) -> Any:
        if view.screen.asking or (view.study.data.reading.keys and not view.analysis.data.keys):
            return None
        study = TableStudy(view.analysis)
        job = view.tab.forecast_table(study) if study.pending else None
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
