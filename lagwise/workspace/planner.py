"""The planning cycle from Python, as `docs/planning.md` describes it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from lagwise.core.memo import once
from lagwise.errors import ReadError
from lagwise.io import MAX_PANEL_BYTES, ReadChoices, Source
from lagwise.panel.effects import effects_table
from lagwise.panel.hierarchy import Totals
from lagwise.panel.products import named_products
from lagwise.planning.orders import longest_cover
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.planning_files import read_stock, with_override_file, with_plan_file
from lagwise.workspace.planning import comparing, focus, launches, review
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.storage.files import write_whole
from lagwise.workspace.storage.saving import from_json, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.storage.snapshot import is_snapshot
from lagwise.workspace.storage.updating import updated
from lagwise.workspace.study import Study

FilePath = str | os.PathLike[str]


class Planner:
    """A table, or one series, with its forecast and its archive. A change gives a new one."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    @once
    def study(self) -> TableStudy:
        return TableStudy(self.analysis, MAX_PANEL_BYTES)

    def forecast(self) -> pd.DataFrame:
        """As `forecast_many` lays it out."""
        return self.study.result.table()

    def afresh(self) -> "Planner":
        """Without the forecast that was saved."""
        return Planner(replace(self.analysis, stored=None))

    def update(self, path: FilePath, name: str = "", **reading: Any) -> "Planner":
        """With a newer file merged in, and the forecast that stood archived under `name`."""
        self.forecast()
        old = self.analysis if is_snapshot(self.analysis.source) else self._to_save()
        named = replace(old, cycle_name=name or old.cycle_name)
        choices = ReadChoices.from_json(old.reading.to_json() | reading)
        new = updated(named, _source(path), choices, MAX_PANEL_BYTES)
        return self if new is named else Planner(new)

    def with_plan(self, path: FilePath, name: str = "") -> "Planner":
        return Planner(with_plan_file(self.study, _source(path), name))

    def with_products(
        self, like: Mapping[Any, Any] | None = None, replaces: Mapping[Any, Any] | None = None
    ) -> "Planner":
        """Both are as in `forecast_many`."""
        products = named_products(self.study.collection, like, replaces)
        return Planner(launches.with_products(self.analysis, products, MAX_PANEL_BYTES))

    def with_overrides(self, path: FilePath) -> "Planner":
        return Planner(with_override_file(self.study, _source(path)))

    def plans(self) -> pd.DataFrame:
        return comparing.plans_table(self.study)

    def effects(self) -> pd.DataFrame:
        return effects_table(self.study.result.statistical)

    def accuracy(self, pooled: bool = False) -> pd.DataFrame:
        return review.accuracy_table(self.study, pooled)

    def orders(self, stock: FilePath | None = None, **policy: Any) -> pd.DataFrame:
        """`policy` is any of `lead_time`, `review_period` and `service_level`."""
        return self.for_orders(stock, **policy).study.orders

    def for_orders(self, stock: FilePath | None = None, **policy: Any) -> "Planner":
        """With that stock and policy, and forecast afresh if they need a longer horizon."""
        items = read_stock(self.study, _source(stock)) if stock else self.analysis.stock
        chosen = replace(self.analysis.order_policy, **policy)
        analysis = replace(self.analysis, stock=items, order_policy=chosen)
        needed = longest_cover(items, chosen) if items else 0
        return Planner(
            replace(analysis, horizon=needed) if needed > self.study.horizon else analysis
        )

    def save(self, path: FilePath) -> None:
        self.forecast()
        write_whole(Path(path), to_json(self._to_save()))

    def _to_save(self) -> Analysis:
        return minimised(self.study)


def _source(path: FilePath) -> Source:
    return Source.from_path(path, MAX_PANEL_BYTES)


def open_analysis(path: FilePath, **choices: Any) -> Study | Planner:
    """A saved series or table, ready to forecast. `choices` overrule fields of its `Analysis`."""
    analysis = replace(from_json(_source(path).content), **choices)
    return Planner(analysis) if analysis.table else Study(analysis)


def open_planner(
    path: FilePath,
    horizon: int | None = None,
    *,
    by: str | Sequence[str] | None = None,
    totals: Totals | None = None,
    available: str | None = None,
    **reading: Any,
) -> Planner:
    """A saved analysis, or a data file. `by` makes that a table, as in `forecast_many`."""
    source = _source(path)
    if not source.is_saved_analysis:
        analysis = Analysis(source, ReadChoices.from_json(reading)).automatic()
    elif reading or by:
        raise ReadError(
            f"{source.name} holds data that are already read. Leave out how to read it."
        )
    else:
        analysis = from_json(source.content)
    if by or (not analysis.table and (totals or focus.names_its_series(analysis))):
        keys = (by,) if isinstance(by, str) else tuple(by or ())
        analysis = focus.as_whole_table(analysis, keys, MAX_PANEL_BYTES)
    if totals is not None and analysis.table:
        analysis = focus.with_table(analysis, MAX_PANEL_BYTES, totals=totals)
    if available:
        analysis = focus.with_table(analysis, MAX_PANEL_BYTES, available=available)
    return Planner(replace(analysis, horizon=horizon or analysis.horizon))
