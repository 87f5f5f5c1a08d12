"""Step 1's one list of what is in the series: breaks, holidays, and what the user has marked."""

from dataclasses import astuple
from typing import Any

import pandas as pd
from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import alert, badge, card, fold, icon, items
from components.frame.regions import Regions, Turn, View
from components.modelling import marking
from components.tab import Tab
from lagwise.core.findings import Finding
from lagwise.core.times import key_at
from lagwise.regressors import Shock
from lagwise.regressors.naming import shock_groups, shock_time, subject_of
from lagwise.workspace.steps import findings as found
from lagwise.workspace.steps.study import Study

SHOWN = 3  # breaks; the earlier ones are a click away
regions = Regions("found")


@action
def keep_outlier(tab: Tab, start: str, on: bool) -> None:
    others = tuple(each for each in tab.analysis.model.rejected_shocks if each != start)
    tab.choose(rejected_shocks=others + (start,) * on)


@action
def drop_last_point(tab: Tab) -> None:
    tab.choose(end=key_at(tab.study.data.series.index, -2))


def _row(kind: str, tone: str, text: Any, *tools: Any) -> html.Li:
    return html.Li([badge(kind, f"kind {tone}"), html.Div(text), *tools])


def _question(study: Study, finding: Finding) -> html.Div:
    """For the latest points, which could mean several things."""
    start, end = finding.key, key_at(finding.times, -1)
    if study.data.series[finding.times[0]] == 0:
        answers = [
            controls.button("It has stopped", keep_outlier, start, True),
            controls.button("It will come back", marking.accept_shock, "ignore", start, end, ""),
        ]
    else:
        answers = [
            controls.button("It will last", marking.accept_shock, "shift", start, None, ""),
            controls.button("It is over", marking.accept_shock, "one-off", start, end, ""),
        ]
    if len(finding.times) == 1:
        answers.append(controls.button("It is incomplete: leave it out", drop_last_point))
    words = f"{finding.sentence} {finding.outlook} The intervals cover each, unless you know which."
    return alert([html.P(words), controls.buttons(*answers)], "warning")


def _break(finding: Finding) -> html.Li:
    kind = found.KINDS[finding.kind].capitalize()
    if finding.is_kept:
        again = controls.button("Allow for it", keep_outlier, finding.key, False)
        return _row(kind, "neutral", f"{finding.sentence} Taken as it is.", again)
    undo = controls.button("Take as it is", keep_outlier, finding.key, True)
    return _row(kind, "warning", finding.sentence, undo)


def _holidays(study: Study, effects: pd.DataFrame) -> html.Li:
    every = fold(
        f"All {len(effects)}, with their 95% ranges",
        html.Ul(list(map(html.Li, effects["sentence"])), className="bullets in-columns"),
        key="holidays",
    )
    return _row(
        "Holidays", "good", [found.holidays_sentence(study), every if len(effects) > 1 else None]
    )


def _marked(study: Study, name: str, dates: list[Shock]) -> html.Li:
    first, effects = dates[0], study.forecasts.effects
    chips: list[Any] = [
        controls.button(
            [when := shock_time(shock, study.frequency), icon("x")],
            marking.remove_shock,
            *astuple(shock),
            look="chip",
            **controls.aria(label=f"Remove {first.label or marking.KINDS[first.kind]}, {when}"),
        )
        for shock in sorted(dates, key=lambda each: each.start)
    ]
    said = " ".join(effects["sentence"][effects["name"] == subject_of(name)])
    if not said and first.kind == "one-off":
        said = f"{first.label or 'It'} needs a past date, or its effect cannot be measured."
    if first.kind == "one-off" and first.label:
        box = controls.box(name="dates", required=True, placeholder="Another date")
        field = controls.labelled(f"Another date of {first.label}", box, "bare")
        chips.append(controls.form([field], "Add", marking.add_date, first.label, css="line"))
    kind = "Ignored" if first.kind == "ignore" else marking.KINDS[first.kind]
    return _row(kind, "time", [said or first.label, html.Div(chips, className="dates")])


@regions.add(turn=Turn.SOON)
def findings(view: View) -> Any:
    study, shocks = view.study, view.study.choices.effects.shocks
    open_ones = [each for each in study.forecasts.findings if each.outlook]
    breaks = [_break(each) for each in study.forecasts.findings[::-1] if each not in open_ones]
    ignored = [("", [each]) for each in shocks if each.kind == "ignore"]
    marked = [*shock_groups(shocks, study.frequency).items(), *ignored]
    rows = [_marked(study, *each) for each in marked]
    if len(holidays := found.holiday_effects(study)):
        rows.append(_holidays(study, holidays))
    older = breaks[SHOWN:]
    return html.Div(
        card(
            "What was found",
            html.P(found.summary(study), className="reading"),
            *(_question(study, each) for each in open_ones),
            items([*rows, *breaks[:SHOWN]]),
            fold(f"{len(older)} earlier", items(older), key="earlier") if older else None,
            aside=controls.button(
                [icon("plus"), "Mark an event"], marking.start_marking, look="chip"
            ),
        ),
        className="findings",
    )
