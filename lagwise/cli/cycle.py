"""`lagwise update`, `accuracy`, `plans` and `orders`: the planning cycle on a saved analysis."""

import argparse
from collections.abc import Callable

import pandas as pd

from lagwise.cli import forecasting, output
from lagwise.cli.arguments import with_side_files
from lagwise.cli.reading import source_at, tell, with_flags
from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES
from lagwise.reporting.sheets import book_of
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.planner import Planner, for_orders
from lagwise.workspace.storage.saving import from_json
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView
from lagwise.workspace.updates.updating import updated


def run(arguments: argparse.Namespace) -> int:
    output.check_paths(arguments)
    if arguments.command == "update":
        _opened(arguments)  # so that no lock is made beside what is no plan
        with output.locked(arguments.plan):
            return _update(_opened(arguments), arguments)
    analysis = _opened(arguments)
    table = _TABLES[arguments.command](analysis, arguments)
    sheets, frequency = (
        {arguments.command.capitalize(): table},
        collection_of(analysis.data).frequency,
    )
    return output.write_table(table, lambda: book_of(sheets, frequency), arguments.output)


def _opened(arguments: argparse.Namespace) -> Analysis:
    source = source_at(arguments.plan)
    if not source.is_saved_analysis:
        raise ReadError(
            f"{source.name} is no saved analysis. Make one with: lagwise forecast FILE --save PLAN."
        )
    return from_json(source.content, MAX_PANEL_BYTES)


def _update(analysis: Analysis, arguments: argparse.Namespace) -> int:
    old = analysis.choosing(cycle_name=arguments.name or analysis.plan.cycle_name)
    source = source_at(arguments.file)
    new = updated(old, source, with_flags(old.data.reading, arguments))
    update = None if new is old else new.data.update
    tell([review.update_sentence(update) if update else review.nothing_new(source.name)])
    changes = (update, arguments.future, arguments.overrides, arguments.horizon, arguments.point)
    arguments.save = arguments.plan if any(changes) else None
    return forecasting.forecast(new, arguments)


def _accuracy(analysis: Analysis, arguments: argparse.Namespace) -> pd.DataFrame:
    study, shown = TableStudy(analysis), TableView(pooled=arguments.pooled)
    points = review.points_of(study, study.top, shown)
    tell(review.verdicts(points) or ["No past forecast has been scored yet. Run lagwise update."])
    return review.accuracy_table(study, shown)


def _orders(analysis: Analysis, arguments: argparse.Namespace) -> pd.DataFrame:
    given = {name: getattr(arguments, name) for name in vars(analysis.plan.order_policy)}
    policy = {name: each for name, each in given.items() if each is not None}
    study = Planner(for_orders(with_side_files(analysis, arguments), policy)).study
    if study.horizon > TableStudy(analysis).horizon:
        tell([f"The saved forecast is too short, so one of {study.horizon:,} periods is made."])
    tell(review.order_cautions(study, study.orders))
    return study.orders


_TABLES: dict[str, Callable[[Analysis, argparse.Namespace], pd.DataFrame]] = {
    "accuracy": _accuracy,
    "plans": lambda analysis, _: Planner(analysis).plans(),
    "orders": _orders,
}
