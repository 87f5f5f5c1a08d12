"""Step 1's one list of what is in the series: breaks, holidays, and what the user has marked."""

from typing import Any

import pandas as pd
from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.cards import (
    alert,
    aria,
    badge,
    bullets,
    card,
    div,
    fold,
    icon,
    items,
    reading_line,
)
from components.frame.regions import SOON, View, region
from components.modelling import marking
from components.modelling.choosing import choose, show
from components.tab import Tab
from lagwise.core.findings import Finding
from lagwise.core.times import key_at
from lagwise.regressors import Shock
from lagwise.regressors.naming import shock_groups, shock_time, subject_of
from lagwise.workspace.steps import findings as found
from lagwise.workspace.steps.study import Study

SHOWN = 3  # breaks; the earlier ones are a click away


@action
def keep_outlier(tab: Tab, start: str, on: bool) -> None:
    others = tuple(each for each in tab.analysis.model.rejected_shocks if each != start)
    tab.choose(rejected_shocks=(*others, start) if on else others)


def _row(kind: str, tone: str, text: Any, *tools: Any) -> html.Li:
    return html.Li([badge(kind, f"kind {tone}"), html.Div(text), *tools])


def _question(study: Study, finding: Finding) -> Any:
    """For the latest points, which could mean several things."""
    series = study.data.series
    start = finding.key
    end = key_at(finding.times, -1)
    if series[finding.times[0]] == 0:
        answers = [
            controls.button("It has stopped", keep_outlier, start, True),
            controls.button("It will come back", marking.mark, [Shock("ignore", start, end)]),
        ]
    else:
        answers = [
            controls.button("It will last", marking.mark, [Shock("shift", start)]),
            controls.button("It is over", marking.mark, [Shock("one-off", start, end)]),
        ]
    if len(finding.times) == 1:
        answers.append(
            controls.button(
                "It is incomplete: leave it out", choose, "end", key_at(series.index, -2)
            )
        )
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
        bullets(effects["sentence"], "in-columns"),
        key="holidays",
    )
    return _row(
        "Holidays", "good", [found.holidays_sentence(study), every if len(effects) > 1 else None]
    )


def _marked(study: Study, name: str, dates: list[Shock]) -> html.Li:
    first = dates[0]
    effects = study.forecasts.effects
    chips: list[Any] = [
        controls.button(
            [when := shock_time(shock, study.frequency), icon("x")],
            marking.remove_shock,
            shock,
            look="chip",
            **aria(label=f"Remove {first.label or marking.KINDS[first.kind]}, {when}"),
        )
        for shock in sorted(dates, key=lambda each: each.start)
    ]
    said = " ".join(effects["sentence"][effects["name"] == subject_of(name)])
    if said:  # The SARIMA of step 5 has an estimate of its own.
        said += " That is the recommended model's estimate."
    elif first.kind == "one-off":
        said = f"{first.label or 'It'} needs a past date, or its effect cannot be measured."
    if first.kind == "one-off" and first.label:
        field = controls.box(
            f"Another date of {first.label}",
            css="bare",
            name="dates",
            required=True,
            placeholder="Another date",
        )
        chips.append(controls.form([field], "Add", marking.add_date, first.label, css="line"))
    kind = "Ignored" if first.kind == "ignore" else marking.KINDS[first.kind]
    return _row(kind, "time", [said or first.label, div("dates", *chips)])


@region(SOON)
def findings(view: View) -> Any:
    study = view.study
    shocks = view.study.choices.effects.shocks
    breaks = [_break(each) for each in study.forecasts.findings[::-1] if not each.outlook]
    rows = [_marked(study, *each) for each in shock_groups(shocks, study.frequency).items()]
    rows += [_marked(study, "", [each]) for each in shocks if each.kind == "ignore"]
    if len(holidays := found.holiday_effects(study)):
        rows.append(_holidays(study, holidays))
    return div(
        "findings",
        card(
            "What was found",
            reading_line(found.summary(study)),
            *(_question(study, each) for each in study.forecasts.findings if each.outlook),
            items(rows + breaks[:SHOWN]),
            fold(f"{len(breaks) - SHOWN} earlier", items(breaks[SHOWN:]), key="earlier"),
            aside=controls.button(
                "Mark an event", show, "selection", ("", ""), look="chip", symbol="plus"
            ),
        ),
    )
