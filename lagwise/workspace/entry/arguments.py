"""An analysis under the shell's flags or Python's arguments. None changes nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from lagwise.core.frequency import steps_in
from lagwise.core.wording import listed
from lagwise.errors import ReadError, SpecError
from lagwise.forecasters.pretrained import DEFAULT_WEIGHTS
from lagwise.panel.api import names_in, point_for
from lagwise.panel.collection import Collection
from lagwise.regressors import Driver, Shock
from lagwise.workspace.choices import Analysis
from lagwise.workspace.data.tables import collection_of
from lagwise.workspace.table.study import TableStudy


def with_arguments(
    analysis: Analysis,
    horizon: int | str | None = None,
    pretrained: bool | str | None = None,
    regressors: str | Iterable[str] | None = None,
    country: str | bool | None = None,
    subdivision: str | None = None,
    **others: Any,
) -> Analysis:
    """A `country` of False means no holidays. The `others` are choices of the analysis."""
    table = collection_of(analysis.data)
    choices = given(others | {"horizon": steps_in(horizon, table.frequency)})
    usual = {name: choices.pop(name) for name in choices.keys() & {"period", "origins"}}
    if regressors is not None:
        usual["drivers"] = _drivers(table, names_in(regressors))
    if (country or subdivision) and not table.frequency.days:
        raise SpecError("The series has no dates, so it has no holidays. Leave out the country.")
    if country is not None or subdivision:
        calendar = analysis.usual.effects.calendar
        code: Any = calendar.country if country is None else country or None
        usual |= {
            "calendar": replace(calendar, country=code, subdivision=subdivision),
            "own_calendar": True,
        }
    if pretrained:
        analysis = analysis.with_pretrained(DEFAULT_WEIGHTS if pretrained is True else pretrained)
    analysis = analysis.with_usual(**usual).choosing(**choices)
    if analysis.data.keys and "point" in choices:
        point_for(TableStudy(analysis).batch, choices["point"])
    return analysis


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _drivers(table: Collection, names: Iterable[str]) -> tuple[Driver, ...]:
    offered = [x if table.keys else x.removesuffix(" (driver)") for x in table.drivers]
    if absent := [name for name in names if name not in offered]:
        others = f"Use {listed(offered, 'or')}." if offered else "It has no further numbers."
        raise ReadError(f"The table has no driver called {listed(absent, 'or')}. {others}")
    return tuple(map(Driver, dict.fromkeys(names)))


def with_shocks(analysis: Analysis, shocks: Iterable[Shock]) -> Analysis:
    return analysis.with_usual(shocks=(*analysis.usual.effects.shocks, *shocks))
