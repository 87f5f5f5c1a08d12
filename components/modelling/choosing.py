"""Actions and controls that several steps share: plain choices, the model's orders, the search."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import Any

from dash import html

from components.frame import controls, steps
from components.frame.actions import GoTo, action
from components.frame.cards import alert, progress, row
from components.frame.regions import Build, Live, View
from components.tab import Tab
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.sarima.spec import MAX_ORDER, MAX_SEASONAL_ORDER, Model
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.choices import ModelChoices
from lagwise.workspace.entry.typed import whole

SPAN_HINT = "12, or 1 year"
POINTS = {"median": "Median", "mean": "Mean"}
ORDERS = {"p": "AR p", "q": "MA q", "P": "Seasonal AR P", "Q": "Seasonal MA Q"}

QUICK_SEARCH = 0.35  # seconds; one that ends sooner is shown finished, with no progress bar


@action
def choose(tab: Tab, name: str, value: Any) -> None:
    """Sets a field of the analysis; None goes back to the suggestion."""
    tab.choose(**{name: value})


@action
def show(tab: Tab, name: str, value: Any) -> None:
    """Sets a field of the screen."""
    setattr(tab.screen, name, value)


@action
def choose_number(tab: Tab, name: str, typed: str) -> None:
    tab.choose(**{name: whole(typed)})


@action
def forecast_for_me(tab: Tab) -> GoTo:
    tab.change(tab.analysis.automatic())
    return GoTo(steps.FORECAST.href)


@action
def adopt(tab: Tab, model: Model) -> None:
    tab.choose(model=_with_model(tab, model), forecaster=OWN_MODEL)


def _with_model(tab: Tab, model: Model) -> ModelChoices:
    """Step 2 stays on its suggestions unless the model is of another family."""
    if model.preprocessing == tab.study.own_preprocessing:
        return tab.analysis.model.with_orders(model)
    return tab.analysis.model.adopting(model)


@action
def follow_winner(tab: Tab) -> None:
    tab.choose(orders=None, provisional=False)


@action
def set_order(tab: Tab, shown: Model, name: str, value: Any) -> None:
    """`shown` is the model on the page, which counts only until the user has chosen one."""
    model = tab.study.model if tab.analysis.model.orders else shown
    adopt(tab, replace(model, orders=model.orders.changed(name, value)))


def order_menus(model: Model) -> Iterator[Any]:
    def menu(name: str, most: int) -> html.Label:
        options = {value: str(value) for value in range(most + 1)}
        chosen = getattr(model.orders, name)
        if len(model.orders.lags(name)) < chosen:  # a subset, which no order stands for
            options[chosen := -1] = model.orders.written(name)
        return controls.select(ORDERS[name], options, chosen, set_order, model, name)

    yield controls.side_by_side(menu("p", MAX_ORDER), menu("q", MAX_ORDER))
    if model.preprocessing.period > 1:
        yield controls.side_by_side(menu("P", MAX_SEASONAL_ORDER), menu("Q", MAX_SEASONAL_ORDER))
    if len(model.preprocessing.constants) > 1:
        yield controls.switch("Drift", model.orders.constant, set_order, model, "constant")


def adopting_row(model: Model, cells: Iterable[Any], current: bool = False) -> html.Tr:
    return row(cells, current, **controls.on("click", adopt, model))


@action
def cancel_search(tab: Tab, best: Model | None = None) -> None:
    """The model that was shown as the `best` so far stands in, so that the last step has one."""
    if tab.jobs.search and not tab.jobs.is_searched:
        if not tab.analysis.model.orders:
            tab.choose(model=_with_model(tab, best or tab.study.first_candidate), provisional=True)
        tab.jobs.cancel_search()


def running_search(view: View) -> SearchJob:
    job = view.tab.jobs.start_search(view.analysis)
    job.wait(0 if view.tab.jobs.cancelled else max(QUICK_SEARCH - job.age, 0))
    return job


@action
def resume_search(tab: Tab) -> None:
    tab.jobs.cancelled = False
    if tab.analysis.model.provisional:
        follow_winner(tab)


def search_status(view: View, best: Model | None) -> Any:
    """Progress and Cancel while the search runs, and Resume after that."""
    job = running_search(view)
    if job.finished:
        return None
    done, planned = job.search.progress
    if view.tab.jobs.cancelled:
        resume = controls.link("Resume", resume_search)
        return alert(
            [f"The search was cancelled after {counted(done, 'model')}. ", resume], "neutral"
        )
    percent = None
    words = f"{done:,} models fitted"
    if not job.search.grid.stepwise:
        percent = 100 * done / planned
        words = f"{done:,} of {planned:,} models fitted"
    if best:
        words += f". The best so far is {best.label}."
    return Live(
        progress("Searching…", percent, words, controls.button("Cancel", cancel_search, best))
    )


def after_search(build: Build) -> Build:
    """Draws nothing while the model is still being searched for."""

    @wraps(build)
    def when_ready(view: View) -> Any:
        with suppress(LagwiseError):  # there is no search to wait for
            if not (view.study.choices.orders or running_search(view).finished):
                return Live(None)
        return build(view)

    return when_ready


def needs_forecast(build: Build) -> Build:
    """Only the user's own model waits for the search."""
    waiting = after_search(build)
    return wraps(build)(lambda view: (waiting if view.forecast.charts_own_model else build)(view))
