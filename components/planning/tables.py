"""What the controls of the All series page do, and the job behind it."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from components.frame.actions import Download, GoTo, action
from components.frame.regions import Build, Live, View
from components.frame.steps import ALL_SERIES, FORECAST
from components.results.downloads import file_name
from components.tab import Screen, Tab
from lagwise.errors import SpecError
from lagwise.regressors import Calendar, Driver
from lagwise.reporting.csv_text import to_csv
from lagwise.reporting.table_report import table_report
from lagwise.reporting.table_workbook import table_workbook
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry import typed
from lagwise.workspace.planning import focus
from lagwise.workspace.planning.overriding import typed_override
from lagwise.workspace.planning.table import TableStudy

DOWNLOADS: dict[str, Callable[[TableStudy], bytes]] = {
    "forecasts.csv": lambda study: to_csv(study.forecast.table()).encode(),
    "forecasts.xlsx": table_workbook,
    "report.html": lambda study: table_report(study).encode(),
}


def _change(tab: Tab, analysis: Analysis) -> None:
    TableStudy(analysis)  # refuses what would fail for every series
    tab.change(analysis)


@action
def forecast_all(tab: Tab) -> GoTo:
    """Starts, or goes on after Cancel."""
    if not tab.analysis.table:
        analysis = focus.as_table(tab.analysis, tab.study.data.reading)
        TableStudy(analysis)
        (tab.change if analysis.reading == tab.analysis.reading else tab.open)(analysis)
    tab.stop_table()
    return GoTo(ALL_SERIES.href)


@action
def cancel_table(tab: Tab) -> None:
    if tab.table_job:
        tab.table_job.stopped.set()


@action
def set_table_horizon(tab: Tab, text: str) -> None:
    _change(tab, replace(tab.analysis, horizon=typed.whole(text)))


@action
def set_totals(tab: Tab, on: bool) -> None:
    _change(tab, focus.with_table(tab.analysis, totals=on))


@action
def set_table_country(tab: Tab, country: str | None) -> None:
    """An empty one leaves it to each series, and None means no holidays."""
    effects = replace(focus.table_of(tab.analysis).effects, calendar=Calendar(country or None))
    _change(tab, focus.with_table(tab.analysis, effects=effects, own_calendar=country != ""))


@action
def toggle_table_driver(tab: Tab, column: str) -> None:
    effects = focus.table_of(tab.analysis).effects
    kept = tuple(each for each in effects.drivers if each.column != column)
    drivers = (*kept, Driver(column)) if kept == effects.drivers else kept
    _change(tab, focus.with_table(tab.analysis, effects=replace(effects, drivers=drivers)))


@action
def toggle_table_key(tab: Tab, column: str) -> None:
    """Each way to split the file is an analysis of its own, whose choices come back with it."""

    def split(analysis: Analysis) -> Any:
        table, reading = analysis.table, analysis.reading
        return table and ({*table.keys}, table.where, reading.value, reading.frequency)

    new = focus.with_key_toggled(tab.analysis, column)
    TableStudy(new)
    tab.open(new, lambda other: split(other) == split(new))


@action
def open_series(tab: Tab, key: list[str]) -> GoTo:
    tab.change(focus.focused(tab.analysis, tuple(key)))
    tab.screen = Screen(series=tuple(key), only_flagged=tab.screen.only_flagged)
    return GoTo(FORECAST.href)


@action
def select_series(tab: Tab, key: list[str]) -> None:
    tab.screen.series = tuple(key)


@action
def forget_choices(tab: Tab, key: list[str]) -> None:
    tab.change(focus.without_choices(tab.analysis, tuple(key)))


@action
def show_only_flagged(tab: Tab, on: bool) -> None:
    tab.screen.only_flagged = on


@action
def override_row(tab: Tab, key: list[str], fields: dict[str, str]) -> None:
    study = TableStudy(tab.analysis)
    past = study.collection.series(tuple(key))
    past = past.reindex(study.collection.calendar) if study.plan.is_aligned else past
    new = typed_override(fields, tuple(key), past, study.horizon)
    tab.choose(overrides=(*tab.analysis.overrides, new))


@action
def download_all(tab: Tab, kind: str) -> Download:
    if (study := TableStudy(tab.analysis)).pending:
        raise SpecError("Some series are not forecast yet. Let the table finish first.")
    return Download(file_name(study.title, f"-{kind}"), DOWNLOADS[kind](study))


def of_table(build: Callable[[View, TableStudy], Any]) -> Build:
    """Draws nothing before the first click, and asks again while series are being forecast."""

    @wraps(build)
    def drawn(view: View) -> Any:
        if not view.study.analysis.table:
            return None
        study = TableStudy(view.study.analysis)
        job = view.tab.forecast_table(study) if study.pending else None
        if job and job.error:
            raise job.error
        content = build(view, study)
        return Live(content) if job and not job.stopped.is_set() else content

    return drawn
