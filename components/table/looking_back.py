"""The All series page's "What moved?" and "How good were we?", which look back on the archive."""

from typing import Any

from components.frame import blocks, controls
from components.frame.actions import action
from components.frame.cards import alert, card, div, note, table
from components.frame.figures import chart_card
from components.frame.regions import View, region
from components.tab import Tab
from components.table import tables
from components.table.overrides import override_list
from components.table.tables import chosen_row, look, of_forecast
from lagwise.core.times import time_key
from lagwise.core.wording import stamp
from lagwise.panel.hierarchy import ALL, Key
from lagwise.reporting.charts.table import bridge_chart, past_cycles_chart
from lagwise.reporting.sections import cycle
from lagwise.workspace.table import comparing, review
from lagwise.workspace.table.bridge import Bridge
from lagwise.workspace.table.study import TableStudy

MOST_OFFERED = 200  # of each level


@action
def name_cycle(tab: Tab, name: str) -> None:
    tab.choose(cycle_name=name.strip())


def row_menu(study: TableStudy, chosen: Key, *more: Key, label: str = "For") -> Any:
    """Any group of one key, or the row that is chosen in the grid."""
    if not study.collection.keys:
        return None
    members = study.collection.members
    keys = [
        x for level in comparing.levels_of(study) for x in [*members.groups(level)][:MOST_OFFERED]
    ]
    options = {key: study.collection.name(key) for key in (*more, *keys, chosen)}
    return controls.select(label, options, chosen, look, "row")


def _scope(view: View, study: TableStudy) -> Key:
    """Without totals, the errors of all series are still pooled until one is chosen."""
    return study.top if view.screen.table.row in (None, study.top) else chosen_row(view, study)


@region()
@of_forecast
def scope(view: View, study: TableStudy) -> Any:
    shown = view.screen.table
    key = _scope(view, study)
    frequency = study.collection.frequency.name
    if not (
        times := {
            time_key(x): stamp(x, frequency)
            for x in sorted(set(review.scored_points(study)["time"]))
        }
    ):
        return None
    ways = {True: "Each series", False: "Their total"}
    return div(
        "toolbar",
        row_menu(study, key, study.top),
        controls.select("From", times, shown.since or next(iter(times)), look, "since"),
        controls.select("to", times, shown.until or next(reversed(times)), look, "until"),
        controls.segmented("Measure", ways, shown.pooled, look, "pooled") if ALL in key else None,
        tables.csv_button("All of it as CSV", "accuracy"),
    )


@region(css="wider")
@of_forecast
def past(view: View, study: TableStudy) -> Any:
    if not study.cycles:
        return None
    return chart_card(view, "cycles", past_cycles_chart(study, _scope(view, study)))


@region(css="narrower")
@of_forecast
def by_lag(view: View, study: TableStudy) -> Any:
    points = review.points_of(study, _scope(view, study), view.screen.table)
    if points.empty:
        return card(
            "Accuracy by lag", note("No forecast of this row has met its values in that span.")
        )
    verdict = alert(" ".join(review.verdicts(points)), "neutral")
    return card(
        "Accuracy by lag", verdict, blocks.table(cycle.by_lag(points), "Accuracy by lag", "short")
    )


@region()
@of_forecast
def changes(view: View, study: TableStudy) -> Any:
    if study.pending or not study.cycles:
        return None
    found = Bridge(study)
    key = _scope(view, study)
    movers = cycle.largest_changes(found, key)
    return chart_card(
        view,
        "bridge",
        bridge_chart(study, found, key),
        movers and blocks.table(movers),
        aside=row_menu(study, key, study.top),
    )


@region()
@of_forecast
def archive(view: View, study: TableStudy) -> Any:
    scored = (each for each in review.override_decisions(study) if each.score)
    rows = (
        [
            each.label(study.history.calendar, study.history.frequency.name),
            str(each.frozen_on or "–"),
        ]
        for each in reversed(study.cycles)
    )
    return [
        card(
            "Did the overrides help?",
            override_list(scored, study.collection.frequency, study.collection),
        ),
        card("Archive", table("Archive", [["Forecast", "Frozen on"], *rows], "short")),
    ]
