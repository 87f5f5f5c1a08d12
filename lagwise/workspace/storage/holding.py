"""A stored forecast holds for as long as the data and the choices behind it are the same."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from lagwise.planning.stored import StoredForecast, StoredRun
from lagwise.workspace.choices import Analysis
from lagwise.workspace.planning import focus

_VIEWS = ("question", "levels", "lags", "decomposition", "pins")  # which move no forecast


def basis(analysis: Analysis) -> str:
    """It means nothing to another release, so opening a file gives its forecast a new one."""
    usual = Analysis(focus.NO_DATA)

    def plain(choices: Analysis) -> Analysis:
        return replace(focus.own_choices(choices), **{x: getattr(usual, x) for x in _VIEWS})

    shared = (analysis.source.digest, analysis.horizon, analysis.pretrained)
    if table := analysis.table:
        own = sorted((key, plain(each)) for key, each in focus.decisive_choices(analysis).items())
        reading = focus.table_choices(table, analysis.reading)
        found: tuple[object, ...] = (reading, replace(table, focus=(), others=()), own)
    else:
        found = (analysis.reading, plain(analysis))
    return hashlib.sha256(repr((shared, found)).encode()).hexdigest()


def held(analysis: Analysis) -> StoredForecast | None:
    stored = analysis.stored
    return stored if stored and stored.basis == basis(analysis) else None


def holding(analysis: Analysis, horizon: int, runs: Iterable[StoredRun]) -> Analysis:
    kept = tuple(each for each in runs if each.series)
    return replace(
        analysis, stored=StoredForecast(basis(analysis), horizon, kept) if kept else None
    )


def still_holding(changed: Analysis, stored: StoredForecast | None) -> Analysis:
    """After a change that is not to cost the forecast, such as dropping unused columns."""
    return (
        holding(changed, stored.horizon, stored.runs) if stored else replace(changed, stored=None)
    )
