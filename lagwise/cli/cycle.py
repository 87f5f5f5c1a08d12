"""`lagwise update`, `accuracy`, `plans` and `orders`: the planning cycle on a saved analysis."""

import argparse
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from lagwise.cli import forecasting, output
from lagwise.cli.reading import tell, with_flags
from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES, Source
from lagwise.reporting.sheets import book_of
from lagwise.workspace.planner import Planner
from lagwise.workspace.planning import review
from lagwise.workspace.planning.desk import Desk
from lagwise.workspace.storage.saving import from_json
from lagwise.workspace.storage.updating import updated


def run(arguments: argparse.Namespace) -> int:
    source = Source.from_path(arguments.plan, MAX_PANEL_BYTES)
    if not source.is_saved_analysis:
        raise ReadError(
            f"{source.name} is no saved analysis. Make one with: lagwise forecast FILE --save PLAN."
        )
    output.check_paths(arguments, source)
    planner = Planner(from_json(source.content))
    if arguments.command == "update":
        return _update(planner, arguments)
    table = _TABLES[arguments.command](planner, arguments)
    sheets, frequency = {arguments.command.capitalize(): table}, planner.study.collection.frequency
    output.write_table(table, lambda: book_of(sheets, frequency), arguments.output)
    return 0


def _update(planner: Planner, arguments: argparse.Namespace) -> int:
    old = replace(planner.analysis, cycle_name=arguments.name or planner.analysis.cycle_name)
    source = Source.from_path(arguments.file, MAX_PANEL_BYTES)
    new = updated(old, source, with_flags(old.reading, arguments), MAX_PANEL_BYTES)
    is_changed = new is not old or arguments.future or arguments.overrides or arguments.horizon
    tell(
        [
            review.update_sentence(new.update)
            if new is not old and new.update
            else review.nothing_new(source.name)
        ]
    )
    arguments.save = arguments.plan if is_changed else None
    return forecasting.forecast(new, arguments)


def _accuracy(planner: Planner, arguments: argparse.Namespace) -> pd.DataFrame:
    points = review.points_of(planner.study, planner.study.top, Desk())
    tell(review.verdicts(points) or ["No past forecast has been scored yet. Run lagwise update."])
    return planner.accuracy(arguments.pooled)


def _orders(planner: Planner, arguments: argparse.Namespace) -> pd.DataFrame:
    given = {name: getattr(arguments, name) for name in vars(planner.analysis.order_policy)}
    policy = {name: each for name, each in given.items() if each is not None}
    study = planner.for_orders(arguments.stock, **policy).study
    if study.horizon > planner.study.horizon:
        tell([f"The saved forecast is too short, so one of {study.horizon:,} periods is made."])
    tell(review.order_cautions(study, study.orders))
    return study.orders


_TABLES: dict[str, Callable[[Planner, argparse.Namespace], pd.DataFrame]] = {
    "accuracy": _accuracy,
    "plans": lambda planner, _: planner.plans(),
    "orders": _orders,
}
