"""The report's sections on the planning cycle: what moved, past accuracy, and overrides."""

import pandas as pd

from lagwise.panel.hierarchy import Key
from lagwise.planning.accuracy import measured
from lagwise.reporting.blocks import Blocks, SheetRows, Table, column
from lagwise.reporting.charts.table import bridge_chart, past_cycles_chart
from lagwise.workspace.entry.overriding import described
from lagwise.workspace.table import review
from lagwise.workspace.table.bridge import Bridge
from lagwise.workspace.table.numerals import amount, change, percent, signed
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView

MOST_MOVERS = 8


def what_moved(study: TableStudy) -> Blocks:
    if update := study.analysis.data.update:
        yield review.update_sentence(update)
    if study.cycles:
        found = Bridge(study)
        yield bridge_chart(study, found, study.top)
        yield largest_changes(found, study.top)


def bridge(study: TableStudy) -> SheetRows:
    return Bridge(study).table() if study.cycles else None


def largest_changes(found: Bridge, key: Key) -> Table | None:
    movers = found.movers(key).iloc[:MOST_MOVERS]
    columns = [
        column("Series", "name"),
        column("Last cycle", "before", amount),
        column("Now", "now", amount),
        column("Change", "change", signed),
        column("Main cause", "cause"),
    ]
    return Table("What moved most", movers, columns) if len(movers) > 1 else None


def by_lag(points: pd.DataFrame) -> Table:
    frame = pd.concat([measured(points, ["lag"]), measured(points)]).reset_index(names="lag")
    return Table(
        "",
        frame,
        [
            column("Lag", "lag", lambda lag: str(lag).capitalize()),
            column("Values", "n", "{:,}".format),
            column("WAPE", "wape", percent),
            column("Bias", "bias", change),
            column("Statistical", "wape_statistical", percent),
            column("Naive", "wape_naive", percent),
        ],
        "Lag 1 is the first period after a forecast was made. Statistical is the WAPE before "
        "overrides, and Naive that of repeating the last value. Stock-outs are not scored.",
    )


def past_accuracy(study: TableStudy) -> Blocks:
    if len(points := review.points_of(study, study.top, TableView())):
        yield from review.verdicts(points)
        yield by_lag(points)
        if study.batch.totals or not study.collection.keys:
            yield past_cycles_chart(study, study.top)


def accuracy(study: TableStudy) -> SheetRows:
    """Scored as the report's table is, by the errors of each series."""
    return review.labelled_accuracy(study, TableView()) if study.cycles else None


def overrides(study: TableStudy) -> Table | None:
    if not (study.analysis.plan.overrides or review.value_added(study)):
        return None
    frame = pd.DataFrame(
        {
            "series": study.collection.name(group[0].series),
            "override": described(group, study.collection.frequency.name),
            "reason": group[0].reason,
            "outcome": status,
            "mae": score and score.overridden,
            "statistical_mae": score and score.statistical,
            "sentence": f"{status}. {score.sentence}" if score else status,
        }
        for group, status, score in review.override_decisions(study)
    )
    columns = [*map(column, ("Series", "Override", "Reason")), column("Outcome", "sentence")]
    return Table("", frame, columns, is_wordy=True)
