"""A stored forecast holds for as long as the data and the choices behind it are the same."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from lagwise.planning.stored import StoredForecast, StoredRun
from lagwise.workspace.choices import Analysis, Outlook


def basis(analysis: Analysis) -> str:
    """It means nothing to another release, so opening a file gives its forecast a new one."""
    data = analysis.data
    models = [
        (key, each.without_views.forgetting("origins", "origin_span"))
        for key, each in ({(): analysis.usual} | analysis.own_forecasts).items()
    ]
    read = (data.source.digest, data.reading, data.keys, data.split, data.available)
    outlook = replace(analysis.outlook, point=None, levels=Outlook.levels)
    behind = (read, models, outlook, analysis.plan.products)
    return hashlib.sha256(repr(behind).encode()).hexdigest()


def held(analysis: Analysis) -> StoredForecast | None:
    stored = analysis.records.stored
    return stored if stored and stored.basis == basis(analysis) else None


def holding(analysis: Analysis, horizon: int, runs: Sequence[StoredRun]) -> Analysis:
    stored = StoredForecast(basis(analysis), horizon, tuple(runs))
    return analysis.choosing(stored=stored if runs else None)


def still_holding(changed: Analysis, stored: StoredForecast | None) -> Analysis:
    """After a change that is not to cost the forecast, such as dropping unused columns."""
    return changed.choosing(stored=stored and replace(stored, basis=basis(changed)))
