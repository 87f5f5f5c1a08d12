"""The overrides of a forecast: the form, the list, and how the earlier ones did."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from dash import dcc, html

from components.frame import controls
from components.frame.actions import Json, action
from components.frame.cards import badge, card, fold, item, items, note
from components.frame.regions import FIRST, View, region
from components.frame.steps import ALL_SERIES
from components.tab import Tab
from lagwise.core.frequency import Frequency
from lagwise.core.times import key_at
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key
from lagwise.workspace.entry.overriding import (
    IN_FORCE,
    NO_REASON,
    OverrideGroup,
    decisions,
    described,
    typed_overrides,
)
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy

TONES = {"Helped": "good", "Hurt": "bad", "Not in force": "warning"}
MOST_LISTED = 100


@action
def add_override(tab: Tab, fields: Json) -> None:
    new = typed_overrides(SeriesForecast(tab.analysis), fields)
    tab.choose(overrides=(*tab.analysis.plan.overrides, *new))


@action
def remove_overrides(tab: Tab, key: Key, reason: str) -> None:
    kept = (x for x in tab.analysis.plan.overrides if (x.series, x.reason) != (key, reason))
    tab.choose(overrides=tuple(kept))


@action
def give_reason(tab: Tab, key: Key, reason: str) -> None:
    lacking = (key, NO_REASON)
    overrides = tuple(
        replace(each, reason=reason.strip()) if (each.series, each.reason) == lacking else each
        for each in tab.analysis.plan.overrides
    )
    tab.choose(overrides=overrides)


def override_list(
    found: Iterable[OverrideGroup], frequency: Frequency, table: Collection | None = None
) -> Any:
    """In a `table`, each names its series."""

    def listed(decision: OverrideGroup) -> html.Li:
        (first, *_), status, score = decision
        reason: Any = html.Small(first.reason)
        if first.reason == NO_REASON and not score:
            reason = controls.entry(
                "Give a reason",
                "",
                give_reason,
                first.series,
                css="bare",
                placeholder="Give a reason",
                maxLength=200,
            )
        remove = controls.tool(
            f"Remove: {first.reason}", "x-lg", remove_overrides, first.series, first.reason
        )
        return item(
            [
                html.Strong(f"{table.name(first.series)}: ") if table and table.keys else None,
                described(decision.overrides, frequency.name),
                reason,
                score and html.Small(score.sentence),
            ],
            None if status == IN_FORCE else badge(status, TONES.get(status, "neutral")),
            None if score else remove,
        )

    return items(map(listed, islice(found, MOST_LISTED)), "items overrides", tabIndex="0")


@region(FIRST)
def single(view: View) -> Any:
    """Folded away, below those that are in force."""
    forecast = view.forecast
    analysis = view.analysis
    own = [each for each in analysis.plan.overrides if each.series == analysis.opened]
    scored = review.value_added(TableStudy(analysis)) if analysis.records.archive else []
    scored = [each for each in scored if each.overrides[0].series == analysis.opened]
    fields = [
        controls.box(
            f"Each {forecast.frequency.unit}",
            name="amount",
            required=True,
            placeholder="1200, +10% or +100",
        ),
        controls.box("From", key_at(forecast.index, 0), name="first"),
        controls.box("Until", key_at(forecast.index, -1), name="last"),
        controls.box("Reason", name="reason", required=True, maxLength=200),
    ]
    grid = dcc.Link("The planning grid", ALL_SERIES.href)
    return [
        card(
            "Overrides",
            override_list(
                decisions(own, forecast.overrides.__contains__, scored), forecast.frequency
            ),
        ),
        fold(
            "Override the forecast",
            note(
                ["For what you know and the past does not. ", grid, " also has plans and orders."]
            ),
            controls.form(fields, "Override", add_override, css="pairs override"),
            css="large",
        ),
    ]
