"""`lagwise update`, `accuracy`, `plans` and `orders`: the planning cycle on a saved analysis."""

from argparse import Namespace

import pandas as pd

from lagwise.cli import forecasting, output
from lagwise.cli.arguments import with_side_file
from lagwise.cli.reading import flags_in, source_at, tell, with_flags
from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES
from lagwise.planning.orders import OrderPolicy
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.planning_files import with_stock_file
from lagwise.workspace.planner import Planner, for_orders
from lagwise.workspace.storage.saving import from_json
from lagwise.workspace.table import review
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView
from lagwise.workspace.updates.updating import updated


def run(arguments: Namespace) -> int:
    output.check_paths(arguments)
    analysis = _opened(arguments)  # first, so that no lock is made beside what is no plan
    if arguments.command == "update":
        with output.locked(arguments.plan):
            return _update(_opened(arguments), arguments)
    if arguments.command == "plans":
        table = Planner(analysis).plans()
    else:
        table = (_orders if arguments.command == "orders" else _accuracy)(analysis, arguments)
    return output.write_sheet(table, analysis, arguments)


def _opened(arguments: Namespace) -> Analysis:
    source = source_at(arguments.plan)
    if not source.is_saved_analysis:
        raise ReadError(
            f"{source.name} is no saved analysis. Make one with: lagwise forecast FILE --save PLAN."
        )
    return from_json(source.content, MAX_PANEL_BYTES)


def _update(analysis: Analysis, arguments: Namespace) -> int:
    old = analysis.choosing(cycle_name=arguments.name or analysis.plan.cycle_name)
    source = source_at(arguments.file)
    new = updated(old, source, with_flags(old.data.reading, arguments))
    update = None if new is old else new.data.update
    tell([review.update_sentence(update) if update else review.nothing_new(source.name)])
    changes = (update, arguments.future, arguments.overrides, arguments.horizon, arguments.point)
    arguments.save = arguments.plan if any(changes) else None
    return forecasting.forecast(new, arguments)


def _accuracy(analysis: Analysis, arguments: Namespace) -> pd.DataFrame:
    study = TableStudy(analysis)
    shown = TableView(pooled=arguments.pooled)
    points = review.points_of(study, study.top, shown)
    tell(review.verdicts(points) or ["No past forecast has been scored yet. Run lagwise update."])
    return review.accuracy_table(study, shown)


def _orders(analysis: Analysis, arguments: Namespace) -> pd.DataFrame:
    stocked = with_side_file(analysis, with_stock_file, arguments.stock, arguments)
    study = Planner(for_orders(stocked, flags_in(arguments, *vars(OrderPolicy())))).study
    if study.horizon > TableStudy(analysis).horizon:
        tell([f"The saved forecast is too short, so one of {study.horizon:,} periods is made."])
    tell(review.order_cautions(study))
    return study.orders
