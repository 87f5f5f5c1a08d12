"""A table's forecasts as one workbook."""

import pandas as pd

from lagwise.core.wording import stamp
from lagwise.reporting.sheets import book_of
from lagwise.workspace.planning.overriding import described
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.planning.table_rows import Row, finished_rows, override_scores


def table_workbook(study: TableStudy) -> bytes:
    found = finished_rows(study)
    tables = {
        "Forecast": study.forecast.table(),
        "Wide": _wide(study, found),
        "Accuracy": _accuracy(study, found),
        "Overrides": _overrides(study),
        "Notes": _notes(study, found),
    }
    return book_of(tables, study.collection.frequency)


def _keyed(study: TableStudy, found: list[Row], table: pd.DataFrame) -> pd.DataFrame:
    keys = pd.DataFrame([each.key for each in found], columns=study.collection.keys)
    return pd.concat([keys, table], axis=1)


def _wide(study: TableStudy, found: list[Row]) -> pd.DataFrame:
    """A row for each series and a column for each period; for each step, if those differ."""
    made = [each for each in found if not each.outcome.failure]
    times = study.plan.future if study.plan.is_aligned else range(1, study.horizon + 1)
    labels = [stamp(time, study.collection.frequency.name) for time in times]
    values = pd.DataFrame([each.outcome.distribution.mean for each in made], columns=labels)
    return _keyed(study, made, values)


def _accuracy(study: TableStudy, found: list[Row]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "total": each.total,
            "change_on_last_year": each.change,
            "mae": each.outcome.score.wape,
            "baseline_mae": each.outcome.score.baseline_error,
            "error_saved": each.outcome.score.gain,
            "method": each.method,
            "needs_a_look": ", ".join(each.concerns),
            "why": each.why,
        }
        for each in found
    )
    return _keyed(study, found, table)


def _overrides(study: TableStudy) -> pd.DataFrame:
    listed = [(each, "In force", None, None) for each in study.analysis.overrides]
    scored = [(x.override, x.outcome, x.overridden, x.statistical) for x in override_scores(study)]
    name, frequency = study.collection.name, study.collection.frequency.name
    return pd.DataFrame(
        [
            (name(x.series), described(x, frequency), x.reason, *more)
            for x, *more in [*listed, *scored]
        ],
        columns=["series", "override", "reason", "outcome", "mae", "statistical_mae"],
    )


def _notes(study: TableStudy, found: list[Row]) -> pd.DataFrame:
    notes = [("The table", note) for note in study.plan.notes]
    notes += [(each.name, note) for each in found for note in each.outcome.notes]
    return pd.DataFrame(notes, columns=["series", "note"])
