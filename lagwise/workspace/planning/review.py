"""Looking back: what the last update changed, and how the forecasts before it did."""

from functools import partial

import numpy as np
import pandas as pd

from lagwise.core.time_keys import parsed_times
from lagwise.core.wording import compact, counted, listed, number, stamp
from lagwise.errors import LagwiseError
from lagwise.evaluation.metrics import accuracy as errors_of
from lagwise.io.wording import quoted_list
from lagwise.panel.collection import Collection
from lagwise.panel.hierarchy import Key, Members
from lagwise.planning import accuracy
from lagwise.planning.archive import Cycle, past_cycles
from lagwise.planning.budget import standing
from lagwise.workspace.choices import Analysis, Update
from lagwise.workspace.planning.desk import Desk
from lagwise.workspace.planning.focus import collection_of
from lagwise.workspace.planning.numerals import change
from lagwise.workspace.planning.overriding import OverrideGroup, decisions
from lagwise.workspace.planning.overview import overview
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.results.key_figures import KeyFigure
from lagwise.workspace.results.totals import chance_in_words
from lagwise.workspace.study import Study


def history(analysis: Analysis) -> Collection:
    """With the values past the end of a single series' date range, which still score a forecast."""
    return collection_of(
        analysis if analysis.table else Analysis(analysis.source, analysis.reading)
    )


def history_of(study: TableStudy) -> Collection:
    return study.collection if study.analysis.table else history(study.analysis)


def cycles(study: TableStudy) -> list[Cycle]:
    return past_cycles(study.analysis.archive, history_of(study).calendar)


def scored_points(study: TableStudy) -> pd.DataFrame:
    known = (study.analysis.archive, history_of(study))
    return study.memo("points", 2).get(known, partial(accuracy.scored_points, *known))


def points_of(study: TableStudy, key: Key, desk: Desk) -> pd.DataFrame:
    """Those of one series or total, within the chosen span."""
    points, collection = scored_points(study), history_of(study)
    is_kept = points["series"].isin(Members(list(collection.spans)).rows(key))
    for end, holds in ((desk.since, points["time"].ge), (desk.until, points["time"].le)):
        if end and len(points):
            is_kept &= holds(parsed_times([end], collection.calendar)[0])
    return points[is_kept] if desk.pooled else accuracy.as_total(points[is_kept])


def accuracy_table(study: TableStudy, pooled: bool = False) -> pd.DataFrame:
    return accuracy.accuracy_table(
        scored_points(study), history_of(study), study.batch.nodes, pooled
    )


def value_added(study: TableStudy) -> list[accuracy.ValueAdded]:
    known = (study.analysis.archive, history_of(study))
    return study.memo("value added", 2).get(known, partial(accuracy.value_added, *known))


def override_decisions(study: TableStudy) -> list[OverrideGroup]:
    return decisions(study.analysis.overrides, study.result.is_in_force, value_added(study))


def table_notes(study: TableStudy) -> list[str]:
    saved, plan = study.saved, study.analysis.plan
    drivers = f"The drivers are {listed(study.drivers)}{f', as in the plan {plan}' * bool(plan)}."
    return [
        *study.batch.notes,
        *[drivers] * bool(study.drivers),
        *([saved.sentence] if saved else []),
    ]


def order_cautions(study: TableStudy, orders: pd.DataFrame) -> list[str]:
    unlisted, unknown = len(study.collection.spans) - len(orders), orders["order"].isna().sum()
    cautions = {
        f"The stock file leaves out {counted(unlisted, 'item')}, and so does this list.": unlisted,
        f"There is no forecast, and so no order, for {counted(unknown, 'item')}.": unknown,
    }
    return [caution for caution, count in cautions.items() if count]


def nothing_new(file: str) -> str:
    return f"{file} holds nothing that the analysis does not have, so nothing was changed."


def verdicts(points: pd.DataFrame) -> list[str]:
    """On the model against the naive forecast, and on the overrides against the model."""
    if points.empty:
        return []
    found, sentences = accuracy.measured(points).iloc[0], []
    final, statistical, naive = found[["wape", "wape_statistical", "wape_naive"]]
    if not np.isnan(naive):
        sentences.append(
            f"The model missed by {statistical:.1%}, and repeating the last value by {naive:.1%}."
        )
    if not points["final"].equals(points["statistical"]) and not np.isnan(final):
        verb = {"Helped": "helped", "Hurt": "hurt"}.get(accuracy.outcome(final, statistical))
        sentences.append(
            f"The overrides {verb or 'made little difference'}: they took the error from "
            f"{statistical:.1%} to {final:.1%}."
        )
    return sentences


def changes_since(study: TableStudy, key: Key) -> pd.DataFrame:
    """Each series' forecast then and now over the shared periods, the largest change first."""
    found, last = overview(study), cycles(study)[-1]
    keys = [found.members.keys[row] for row in found.members.rows(key)]
    before = last.at(last.final, keys, study.batch.future)
    is_shared = ~np.isnan(before).all(axis=0) & study.batch.is_aligned
    now = found.spread(study.result.points)[found.members.rows(key)]
    table = pd.DataFrame({"name": map(study.collection.name, keys)}).assign(
        before=np.nansum(before[:, is_shared], axis=1), now=np.nansum(now[:, is_shared], axis=1)
    )
    table.attrs["periods"] = study.batch.future[is_shared].tolist()
    return table.assign(change=table["now"] - table["before"]).sort_values("change", key=abs)[::-1]


def change_sentence(study: TableStudy, changes: pd.DataFrame) -> str:
    if not (periods := changes.attrs["periods"]):
        return "The last cycle's forecast has no period in common with this one."
    ends = dict.fromkeys(stamp(periods[at], study.collection.frequency.name) for at in (0, -1))
    before, now = changes["before"].sum(), changes["now"].sum()
    share = f" ({change(now / before - 1)})" if before > 0 else ""
    move = f"from {compact(before)} to {compact(now)}{share}"
    return f"For {' to '.join(ends)} the forecast went {move}."


def budget_figure(study: TableStudy, key: Key) -> KeyFigure | None:
    if (column := study.roles.budget) not in study.collection.drivers:
        return None
    if not len(study.result.statistical.rows(key)):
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
    def named(keys: tuple[Key, ...], what: str) -> str:
        return f" {what}: {quoted_list([', '.join(key) for key in keys])}." * bool(keys)

    return (
        f"{update.file}: {counted(update.added, 'value')} added and {len(update.revisions):,} "
        f"revised.{named(update.new, 'New')}{named(update.moved, 'In another group now')}"
        f"{named(update.missing, 'Missing from it')}"
    )


def revision_rows(update: Update, most: int | None = None) -> list[list[str]]:
    """The header, and then the latest."""
    header = ["Series"] * any(each.series for each in update.revisions) + ["Time", "Was", "Is now"]
    rows = [
        [
            ", ".join(x.series),
            x.time,
            *("missing" if v is None else number(v, 7) for v in (x.old, x.new)),
        ]
        for x in update.revisions[-(most or 0) :]
    ]
    return [header, *(row[-len(header) :] for row in rows)]


def scorecard(study: Study) -> pd.DataFrame:
    """The last cycle's forecast of the series in focus, beside the values that have come in."""
    series = study.data.reading.series
    if not (past := past_cycles(study.analysis.archive, series.index)):
        return pd.DataFrame()
    cycle, ends = past[-1], ("lower", "upper")
    columns = {f"{x}_{band.level:g}": getattr(band, x) for band in cycle.bands for x in ends}
    keys = list(collection_of(study.analysis).spans)
    row, times = keys.index(study.analysis.focus), cycle.index(series.index)
    found = {
        x: cycle.at(each, keys, times)[row]
        for x, each in {"forecast": cycle.final, **columns}.items()
    }
    return pd.DataFrame(found, times).assign(actual=series).dropna(subset=["actual", "forecast"])


def scorecard_reading(table: pd.DataFrame) -> str:
    if table.empty:
        return "No value has come in for the time that the last forecast covered."
    errors = errors_of(table["actual"], table["forecast"], np.nan)
    inside = table["actual"].between(table["lower_80"], table["upper_80"]).sum()
    share = "" if np.isnan(errors.mape) else f" ({errors.mape:.1f}%)"
    return (
        f"Against {counted(len(table), 'new value')}, the last forecast was off by "
        f"{number(errors.mae, 3)}{share} on average; {inside} fell inside its 80% band."
    )
