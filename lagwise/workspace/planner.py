"""The planning cycle from Python, as `docs/planning.md` describes it."""

import os
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from lagwise.core.memo import once
from lagwise.core.wording import listed
from lagwise.errors import ReadError, SpecError
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, Source
from lagwise.io.tables.binary import flattened
from lagwise.panel.api import executor_of, names_in, with_own_keys
from lagwise.panel.effects import effects_table
from lagwise.panel.products import named_products
from lagwise.planning.orders import longest_cover
from lagwise.regressors.drivers.events import event_shocks
from lagwise.workspace.choices import Analysis, Outlook
from lagwise.workspace.data.frames import FileOrFrame, source_of
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.entry import launches
from lagwise.workspace.entry.arguments import with_arguments, with_shocks
from lagwise.workspace.entry.planning_files import (
    Reader,
    with_override_file,
    with_plan_file,
    with_stock_file,
)
from lagwise.workspace.entry.side_file import ColumnRoles
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import from_json, save
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table import comparing, opening, review
from lagwise.workspace.table.bridge import Bridge
from lagwise.workspace.table.exceptions import exceptions
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.view_state import TableView
from lagwise.workspace.updates.updating import updated

_SETTINGS = {
    *vars(Outlook()),
    "regressors",
    "available",
    "period",
    "origins",
    "country",
    "subdivision",
}


@dataclass(frozen=True, eq=False, repr=False)
class Planner:
    """A table, or one series, with its forecast and its archive. A change gives a new one."""

    analysis: Analysis
    executor: Executor | None = None
    key_values: pd.DataFrame | None = None  # as the caller's DataFrame has them

    @once
    def study(self) -> TableStudy:
        """With its forecasts made."""
        study = TableStudy(self.analysis)
        with executor_of(self.executor, len(study.batch.nodes)) as executor:
            list(study.run(executor))
        return study

    def _with(self, analysis: Analysis) -> "Planner":
        return replace(self, analysis=analysis)

    def _reading(self, read: Reader, source: Source, columns: ColumnRoles | None) -> "Planner":
        analysis, account = read(self.analysis, source, columns or {})
        for note in account.notes:
            warnings.warn(note, stacklevel=3)
        return self._with(analysis)

    def _keyed(self, table: pd.DataFrame) -> pd.DataFrame:
        return with_own_keys(table.copy(), self.analysis.data.keys, self.key_values)

    def forecast(self) -> pd.DataFrame:
        return self._keyed(self.study.forecast())

    def afresh(self) -> "Planner":
        """Without the forecast that was saved."""
        return self._with(self.analysis.choosing(stored=None))

    def update(self, path: FileOrFrame, name: str = "", **reading: Any) -> "Planner":
        """With newer data merged in, and the forecast that stood archived under `name`."""
        old = self.study.analysis
        named = old.choosing(cycle_name=name or old.plan.cycle_name)
        choices = ReadChoices.from_json(old.data.reading.to_json() | reading)
        new = updated(named, source_of(path, "The newer table"), choices)
        return self if new is named else self._with(new)

    def with_plan(
        self, path: FileOrFrame, name: str = "", columns: ColumnRoles | None = None
    ) -> "Planner":
        return self._reading(partial(with_plan_file, name=name), source_of(path, "Plan"), columns)

    def with_products(
        self, like: Mapping[Any, Any] | None = None, replaces: Mapping[Any, Any] | None = None
    ) -> "Planner":
        """Both are as in `forecast_many`."""
        products = named_products(collection_of(self.analysis.data), like, replaces)
        return self._with(launches.with_products(self.analysis, products))

    def with_overrides(self, path: FileOrFrame, columns: ColumnRoles | None = None) -> "Planner":
        _ = self.study  # so that the caller's executor makes the forecast
        return self._reading(with_override_file, source_of(path, "the table of overrides"), columns)

    def plans(self) -> pd.DataFrame:
        return self._keyed(comparing.plans_table(self.study))

    def bridge(self) -> pd.DataFrame:
        return self._keyed(Bridge(self.study).table())

    def exceptions(self, **thresholds: float | None) -> pd.DataFrame:
        """`.attrs["checked"]` says what was checked, and what was not."""
        chosen = _with_settings(self.analysis.plan.thresholds, thresholds, "Exceptions")
        found = exceptions(self._with(self.analysis.choosing(thresholds=chosen)).study)
        table = self._keyed(found.table())
        table.attrs["checked"] = tuple(found.coverage())
        return table

    def effects(self) -> pd.DataFrame:
        return self._keyed(effects_table(self.study.result.statistical))

    def accuracy(self, pooled: bool = False) -> pd.DataFrame:
        return self._keyed(
            review.accuracy_table(TableStudy(self.analysis), TableView(pooled=pooled))
        )

    def orders(
        self, stock: FileOrFrame | None = None, columns: ColumnRoles | None = None, **policy: Any
    ) -> pd.DataFrame:
        """`policy` is any of `lead_time`, `review_period` and `service_level`."""
        planner = self
        if stock is not None:
            planner = self._reading(
                with_stock_file, source_of(stock, "the table of stock"), columns
            )
        return self._keyed(self._with(for_orders(planner.analysis, policy)).study.orders)

    def save(self, path: str | os.PathLike[str]) -> None:
        save(minimised(self.study), Path(path))


def _with_settings(settings: Any, changes: Mapping[str, Any], subject: str) -> Any:
    if unknown := changes.keys() - vars(settings):
        names = listed(vars(settings), "or")
        raise SpecError(f"{subject} have no setting called {min(unknown)}. Use {names}.")
    return replace(settings, **changes)


def for_orders(analysis: Analysis, changes: Mapping[str, Any]) -> Analysis:
    """With those changes to its policy, and forecast afresh if that needs a longer horizon."""
    policy = _with_settings(analysis.plan.order_policy, changes, "Orders")
    stock = analysis.plan.stock
    if stock and (needed := longest_cover(stock, policy)) > TableStudy(analysis).horizon:
        analysis = analysis.choosing(horizon=needed)
    return analysis.choosing(order_policy=policy)


def open_analysis(path: str | os.PathLike[str], **choices: Any) -> SeriesForecast | Planner:
    """A saved series or table, ready to forecast. `choices` overrule fields of its parts."""
    analysis = from_json(source_of(path).content, MAX_PANEL_BYTES).choosing(**choices)
    return Planner(analysis) if analysis.data.keys else SeriesForecast(analysis)


def open_planner(
    path: FileOrFrame,
    horizon: int | str | None = None,
    *,
    by: str | Sequence[str] | None = None,
    events: Mapping[str, Any] | None = None,
    like: Mapping[Any, Any] | None = None,
    replaces: Mapping[Any, Any] | None = None,
    executor: Executor | None = None,
    **others: Any,
) -> Planner:
    """A saved analysis, a data file or a DataFrame, with any arguments of `forecast_many`.

    As on the page, drivers that the data plan ahead are used unless `regressors` names others.
    """
    settings = {name: others.pop(name) for name in others.keys() & _SETTINGS}
    source = source_of(path)
    if not source.is_saved_analysis:
        analysis = Analysis.of(
            source, ReadChoices.from_json(others), limit=MAX_PANEL_BYTES
        ).automatic()
        if by or settings.get("totals") or opening.holds_several(analysis.data):
            analysis = opening.as_whole_table(analysis, names_in(by))
        analysis = opening.with_guessed_roles(analysis)
    elif others or by:
        raise ReadError(
            f"{source.name} holds data that are already read. Leave out how to read it."
        )
    else:
        analysis = from_json(source.content, MAX_PANEL_BYTES)
    analysis = with_arguments(analysis, horizon, **settings)
    if events:
        table = collection_of(analysis.data)
        analysis = with_shocks(analysis, event_shocks(events, table.calendar, table.frequency))
    keys = None
    if isinstance(path, pd.DataFrame):
        keys = flattened(path).filter(analysis.data.keys).drop_duplicates()
    planner = Planner(analysis, executor, keys)
    return planner.with_products(like, replaces) if like or replaces else planner
