"""A table's forecasts as one workbook."""

import pandas as pd

from lagwise.core.wording import stamp
from lagwise.panel.cells import key_columns
from lagwise.panel.effects import effects_table
from lagwise.panel.hierarchy import Key
from lagwise.reporting.sheets import book_of
from lagwise.workspace.planning import comparing, review
from lagwise.workspace.planning.overriding import described
from lagwise.workspace.planning.overview import overview
from lagwise.workspace.planning.table import TableStudy


def table_workbook(study: TableStudy) -> bytes:
    """The first sheet's last two columns are for overrides, which the app takes back in."""
    forecast = study.result.table()
    blank = pd.DataFrame({"override": float("nan"), "reason": None}, forecast.index)
    tables = {
        "Forecast": pd.concat([forecast, blank], axis=1),
        "Wide": _wide(study),
        "Accuracy": _accuracy(study),
        "Overrides": _overrides(study),
        "Notes": _notes(study),
    }
    if len(effects := effects_table(study.result.statistical)):
        tables["Effects"] = effects
    if review.cycles(study):
        tables["Past cycles"] = review.accuracy_table(study)
    if study.analysis.plans:
        tables["Plans"] = comparing.plans_table(study)
    return book_of(tables, study.collection.frequency)


def _keyed(study: TableStudy, keys: list[Key], table: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([key_columns(keys, study.collection.keys), table], axis=1)


def _wide(study: TableStudy) -> pd.DataFrame:
    """A row for each series and a column for each period; for each step, if those differ."""
    made, batch = study.result, study.batch
    rows = {key: found for key in batch.nodes if len(found := made.statistical.rows(key))}
    times = batch.future if batch.is_aligned else range(1, study.horizon + 1)
    labels = [stamp(time, study.collection.frequency.name) for time in times]
    values = pd.DataFrame([made.points[each].sum(axis=0) for each in rows.values()], columns=labels)
    return _keyed(study, list(rows), values)


def _accuracy(study: TableStudy) -> pd.DataFrame:
    found = overview(study)
    table = pd.DataFrame(
        {
            "total": row.total,
            "change_on_last_year": row.change,
            "wape": row.score.wape,
            "bias": row.score.bias,
            "mae": row.score.median_error / (row.score.values or float("nan")),
            "baseline_mae": row.score.baseline_error / (row.score.values or float("nan")),
            "error_saved": row.score.gain,
            "method": study.method(row.key),
            "needs_a_look": ", ".join(concerns := found.concerns(row.key)),
            "why": " ".join(concerns.values()),
        }
        for row in found.rows(study.batch.nodes)
    )
    return _keyed(study, study.batch.nodes, table)


def _overrides(study: TableStudy) -> pd.DataFrame:
    name, frequency = study.collection.name, study.collection.frequency.name
    rows = [
        (
            name(group[0].series),
            described(group, frequency),
            group[0].reason,
            status,
            score and score.overridden,
            score and score.statistical,
        )
        for group, status, score in review.override_decisions(study)
    ]
    return pd.DataFrame(
        rows, columns=["series", "override", "reason", "outcome", "mae", "statistical_mae"]
    )


def _notes(study: TableStudy) -> pd.DataFrame:
    notes = [("The table", note) for note in review.table_notes(study)]
    for key, result in study.result.statistical.results.items():
        notes += [(study.collection.name(key), note) for note in result.notes]
    return pd.DataFrame(notes, columns=["series", "note"])
