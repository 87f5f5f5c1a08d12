"""Looking back: what the last update changed, and how the forecasts before it did."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lagwise.core.time_keys import parsed_times
from lagwise.core.wording import compact, counted, listed, number
from lagwise.errors import LagwiseError
from lagwise.evaluation.metrics import accuracy as errors_of
from lagwise.evaluation.metrics import is_covered
from lagwise.io.wording import quoted_list
from lagwise.panel.collection import Collection
from lagwise.panel.demand import without_stock_outs
from lagwise.panel.hierarchy import Key
from lagwise.planning import accuracy
from lagwise.planning.archive import Archive, past_cycles
from lagwise.planning.budget import standing
from lagwise.sarima.tables import Rows
from lagwise.workspace.choices import Analysis, Update
from lagwise.workspace.data.tables import series_data
from lagwise.workspace.entry.overriding import OverrideGroup, decisions
from lagwise.workspace.series.key_figures import KeyFigure
from lagwise.workspace.series.summaries import usual_miss
from lagwise.workspace.series.totals import chance_in_words
from lagwise.workspace.table.numerals import change
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView


def scored_points(study: TableStudy) -> pd.DataFrame:
    return study.derive(accuracy.scored_points, *_scored(study))


def _in_span(study: TableStudy, shown: TableView) -> pd.DataFrame:
    points = scored_points(study)
    for end, is_inside in ((shown.since, points["time"].ge), (shown.until, points["time"].le)):
        if end and len(points):
            points = points.loc[is_inside(parsed_times([end], study.history.calendar)[0])]
    return points


def points_of(study: TableStudy, key: Key, shown: TableView) -> pd.DataFrame:
    """Those of one series or total, within the chosen span."""
    points = _in_span(study, shown)
    own = points[points["series"].isin(study.history.members.rows(key))]
    return own if shown.pooled else accuracy.as_total(own)


def accuracy_table(study: TableStudy, shown: TableView) -> pd.DataFrame:
    points = _in_span(study, shown)
    nodes = study.batch.nodes
    return accuracy.accuracy_table(points, study.history, nodes, shown.pooled)


def labelled_accuracy(study: TableStudy, shown: TableView) -> pd.DataFrame:
    """For a download, which has no switch beside it to say how its totals were scored."""
    way = "the errors of each series" if shown.pooled else "the error of their total"
    return accuracy_table(study, shown).assign(totals_scored_by=way)


def value_added(study: TableStudy) -> list[accuracy.ValueAdded]:
    return study.derive(accuracy.value_added, *_scored(study))


def override_decisions(study: TableStudy) -> list[OverrideGroup]:
    return decisions(study.analysis.plan.overrides, study.result.is_in_force, value_added(study))


def table_notes(study: TableStudy) -> list[str]:
    notes = list(study.batch.notes)
    plan = study.analysis.plan.in_force
    if study.drivers:
        planned = f", as in the plan {plan}" if plan else ""
        notes.append(f"The drivers are {listed(study.drivers)}{planned}.")
    return [*notes, study.saved.sentence] if study.saved else notes


def order_cautions(study: TableStudy) -> Iterator[str]:
    if unlisted := len(study.collection.spans) - len(study.orders):
        yield f"The stock file leaves out {counted(unlisted, 'item')}, and so does this list."
    if unknown := study.orders["order"].isna().sum():
        yield f"There is no forecast, and so no order, for {counted(unknown, 'item')}."


def nothing_new(file: str) -> str:
    return f"{file} holds nothing that the analysis does not have, so nothing was changed."


def verdicts(points: pd.DataFrame) -> list[str]:
    """On the model against the naive forecast, and on the overrides against the model."""
    if points.empty:
        return []
    final, statistical, naive = accuracy.measured(points).filter(like="wape").iloc[0]
    sentences = []
    if not np.isnan(naive):
        is_pooled = points.duplicated(["cycle", "time"]).any()
        sentences.append(
            f"The model missed by {statistical:.1%}, and repeating the last value by {naive:.1%}"
            + (", counting each series' own errors." if is_pooled else ".")
        )
    if not points["final"].equals(points["statistical"]) and not np.isnan(final):
        verb = (
            accuracy.outcome(final, statistical)
            .lower()
            .replace("no change", "made little difference")
        )
        sentences.append(
            f"The overrides {verb}: they took the error from {statistical:.1%} to {final:.1%}."
        )
    return sentences


def budget_figure(study: TableStudy, key: Key) -> KeyFigure | None:
    column = study.roles.budget
    if not (column in study.collection.drivers and len(study.result.statistical.rows(key))):
        return None
    try:
        found = standing(study.result, key, str(column))
    except LagwiseError as error:
        return KeyFigure("Against the budget", "–", str(error)) if key == study.top else None
    gap = found.expected - found.budget
    return KeyFigure(
        f"{found.year} against the budget",
        change(gap / found.budget) if found.budget > 0 else compact(gap),
        f"Chance of making {compact(found.budget)}: {chance_in_words(found.chance)}",
    )


def update_sentence(update: Update) -> str:
    told = (
        f"{update.file}: {counted(update.added, 'value')} added and "
        f"{len(update.revisions):,} revised."
    )
    named = {
        "New": update.new,
        "In another group now": update.moved,
        "Missing from it": update.missing,
    }
    for what, keys in named.items():
        if keys:
            told += f" {what}: {quoted_list([', '.join(key) for key in keys])}."
    if update.unfinished:
        told += f" The period from {update.unfinished} counts once a newer file completes it."
    return told


def revision_rows(update: Update, most: int) -> Rows:
    """The header, and then the latest. A single series needs no name."""
    rows = [["Series", "Time", "Was", "Is now"]]
    for each in update.revisions[-most:]:
        values = ("missing" if x is None else number(x, 7) for x in (each.old, each.new))
        rows.append([", ".join(each.series), each.time, *values])
    return rows if rows[-1][0] else [row[1:] for row in rows]


def scorecard(analysis: Analysis) -> pd.DataFrame:
    """The last cycle's forecast of the opened series, beside the values that have come in."""
    series = series_data(analysis.data, analysis.opened).series
    if not (past := past_cycles(analysis.records.archive, series.index)):
        return pd.DataFrame()
    cycle = past[-1]
    times = past[-1].index(series.index)
    columns = {
        f"{x}_{band.level:g}": getattr(band, x) for band in cycle.bands for x in ("lower", "upper")
    }
    found = {
        x: cycle.at(each, [analysis.opened], times)[0]
        for x, each in {"forecast": cycle.final, **columns}.items()
    }
    return pd.DataFrame(found, times).assign(actual=series).dropna(subset=["actual", "forecast"])


def scorecard_reading(table: pd.DataFrame) -> str:
    if table.empty:
        return "No value has come in for the time that the last forecast covered."
    miss = usual_miss(errors_of(table["actual"], table["forecast"], np.nan))
    return (
        f"Against {counted(len(table), 'new value')}, the last forecast was off by {miss}; "
        f"{is_covered(table, 80).sum()} fell inside its 80% interval."
    )


def _scored(study: TableStudy) -> tuple[Archive, Collection]:
    """What sold while a product was out of stock says nothing of its forecast."""
    sales = study.history
    available = study.analysis.data.available
    demand = study.derive(without_stock_outs, sales, available) if available else sales
    return study.analysis.records.archive, demand
