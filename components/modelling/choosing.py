"""Actions and controls that several steps share: plain choices, the model's orders, the search."""

from contextlib import suppress
from dataclasses import astuple, replace
from functools import wraps
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from components.frame import controls, steps
from components.frame.actions import GoTo, action
from components.frame.cards import alert, card, note
from components.frame.regions import Build, Live, View
from components.tab import Tab
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.core.transform import Transform
from lagwise.core.wording import counted
from lagwise.errors import LagwiseError
from lagwise.sarima.spec import MAX_ORDER, MAX_SEASONAL_ORDER, Model, Orders, Preprocessing
from lagwise.sarima.transfer import Transfer
from lagwise.workspace.background.jobs import SearchJob
from lagwise.workspace.choices import ModelChoices
from lagwise.workspace.entry.typed import whole

SPAN_HINT = "12, or 1 year"
POINTS = {"median": "Median", "mean": "Mean"}
QUICK_SEARCH = 0.35  # seconds; one that ends sooner is shown finished, with no progress bar


@action
def choose(tab: Tab, name: str, value: Any) -> None:
    """Sets a field of the analysis; None goes back to the suggestion."""
    tab.choose(**{name: value})


@action
def choose_number(tab: Tab, name: str, typed: str) -> None:
    tab.choose(**{name: whole(typed)})


@action
def forecast_for_me(tab: Tab) -> GoTo:
    tab.change(tab.analysis.automatic())
    return GoTo(steps.FORECAST.href)


def as_arguments(model: Model) -> list[Any]:
    preprocessing = model.preprocessing
    return [
        [preprocessing.transform.lam, preprocessing.transform.shift],
        preprocessing.d,
        preprocessing.D,
        [*model.orders[:5], *model.orders.skipped],
        [astuple(each) for each in preprocessing.transfers],
    ]


def model_from(
    tab: Tab, transform: list[float], d: int, D: int, orders: list[Any], transfers: list[Any]
) -> Model:
    chosen = Orders(*orders[:5])._replace(skipped=tuple(map(str, orders[5:])))
    filters = tuple(Transfer(*each) for each in transfers)
    return Model(Preprocessing(Transform(*transform), d, D, tab.study.period, filters), chosen)


@action
def adopt(tab: Tab, *arguments: Any) -> None:
    tab.choose(model=_with_model(tab, model_from(tab, *arguments)), forecaster=OWN_MODEL)


def _with_model(tab: Tab, model: Model) -> ModelChoices:
    """Step 2 stays on its suggestions unless the model is of another family."""
    if model.preprocessing == tab.study.own_preprocessing:
        return tab.analysis.model.with_orders(model)
    return tab.analysis.model.adopting(model)


@action
def follow_winner(tab: Tab) -> None:
    tab.choose(model=tab.analysis.model.with_orders(None))


@action
def set_order(tab: Tab, shown: list[Any], name: str, value: Any) -> None:
    """`shown` is the model on the page, which counts only until the user has chosen one."""
    model = tab.study.model if tab.analysis.model.orders else model_from(tab, *shown)
    adopt(tab, *as_arguments(replace(model, orders=model.orders.changed(name, value))))


def order_menus(model: Model) -> list[Any]:
    preprocessing, orders, shown = model.preprocessing, model.orders, as_arguments(model)

    def menu(name: str, label: str, most: int) -> html.Label:
        options = {value: str(value) for value in range(most + 1)}
        chosen = getattr(orders, name)
        if len(orders.lags(name)) < chosen:  # a subset, which no order stands for
            options[chosen := -1] = orders.written(name)
        return controls.select(label, options, chosen, set_order, shown, name)

    found = [controls.side_by_side(menu("p", "AR p", MAX_ORDER), menu("q", "MA q", MAX_ORDER))]
    if preprocessing.period > 1:
        seasonal = (("P", "Seasonal AR P"), ("Q", "Seasonal MA Q"))
        found.append(controls.side_by_side(*(menu(*each, MAX_SEASONAL_ORDER) for each in seasonal)))
    if len(preprocessing.constants) > 1:
        return [*found, controls.switch("Drift", orders.constant, set_order, shown, "constant")]
    return found


@action
def cancel_search(tab: Tab, *shown: Any) -> None:
    """The model that was `shown` as the best so far stands in, so that the last step has one."""
    job, study = tab.job, tab.study
    if not job or job.finished:
        return
    if not study.choices.orders:
        model = model_from(tab, *shown) if shown else study.first_candidate
        tab.choose(model=_with_model(tab, model), provisional=True)
    tab.cancel()


def running_search(view: View) -> SearchJob:
    job = view.tab.search(view.analysis)
    job.wait(0 if view.tab.cancelled or job.age > QUICK_SEARCH else QUICK_SEARCH - job.age)
    return job


@action
def resume_search(tab: Tab) -> None:
    tab.cancelled = False
    if tab.analysis.model.provisional:
        follow_winner(tab)


def search_status(view: View, best: Model | None) -> Any:
    """Progress and Cancel while the search runs, and Resume after that."""
    job = running_search(view)
    if job.finished:
        return None
    if view.tab.cancelled:
        resume = controls.button("Resume", resume_search, look="link")
        fitted = counted(job.search.progress[0], "model")
        return alert([f"The search was cancelled after {fitted}. ", resume], "neutral")
    done, planned = job.search.progress
    is_open_ended = job.search.grid.stepwise
    bar = dbc.Progress(
        value=100 if is_open_ended else 100 * done / planned,
        animated=is_open_ended,
        striped=is_open_ended,
    )
    words = f"{done:,}{'' if is_open_ended else f' of {planned:,}'} models fitted"
    words += f". The best so far is {best.label}." if best else ""
    hidden = controls.aria(hidden="true")
    status = html.Div(note(words), role="status")
    cancel = controls.button("Cancel", cancel_search, *(as_arguments(best) if best else ()))
    return Live(card("Searching…", html.Div(bar, **hidden), status, aside=cancel))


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
