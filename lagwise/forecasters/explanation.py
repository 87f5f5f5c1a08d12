"""What a reader of the recommended forecast should know of how it was made."""

from collections.abc import Sequence

import numpy as np

from lagwise.core import amounts
from lagwise.core.findings import Finding
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, listed, number
from lagwise.regressors.adjustment import Adjustment, Assumptions
from lagwise.regressors.components import TRADING_DAYS
from lagwise.regressors.drivers.blocks import DRIVER
from lagwise.regressors.naming import subject_of
from lagwise.regressors.zeros.hurdle import Hurdle

RECIPE = (
    "Seasons, holidays, events and drivers are measured together and taken out, and so are spikes "
    "and shifts, each as far as it is likely. Several methods forecast what is left, each weighted "
    "by how well it forecasts from earlier points of the series, and the effects are put back. The "
    "errors of those past forecasts set the intervals, and where the latest points could mean "
    "several things, the intervals cover each."
)
MOST_NAMED = 3  # findings


def notes(
    series: TimeSeries, history: TimeSeries, assumptions: Assumptions, adjustment: Adjustment | None
) -> tuple[str, ...]:
    found = []
    if series.count > series.values.loc[history.index[0] :].count():
        found.append(f"It learns from the latest {history.count:,} observations.")
    if adjustment is None:
        if unused := [subject_of(name) for name in history.drivers]:
            found.append(f"The series has too few values to show an effect of {listed(unused)}.")
        return tuple(found)
    model = adjustment.model
    if place := model.terms.place:
        found.append(
            f"Its unusual days best match the holidays of {place.name}, so the forecast allows for "
            "those. Choose the country if it is another."
            if assumptions.place is None
            else f"It allows for the holidays of {place.name}."
        )
    moving = {name: name for name in model.terms.feasts} | {TRADING_DAYS: TRADING_DAYS.lower()}
    named = [said for name, said in moving.items() if model.chance(name) > 0.5]
    if named and not model.grid.is_daily:
        found.append(f"It allows for {listed(named)}.")
    if unused := [subject_of(x) for x in history.drivers if DRIVER + x not in model.fitted]:
        found.append(f"Left out, as it never varies in the past: {listed(unused)}.")
    if np.isfinite(ceiling := amounts.ceiling(adjustment.series.array)):
        found.append(f"The series keeps reaching {number(ceiling)}, so no forecast passes that.")
    if history.values.hasnans:
        found.append("The members bridge the gaps with the season and a line.")
    return tuple(found)


def zero_notes(hurdle: Hurdle) -> tuple[str, ...]:
    values, found = hurdle.series.values, []
    if hurdle.is_sporadic:
        found.append(
            f"Demand is intermittent: {(values <= 0).sum() / values.count():.0%} of the values "
            "are zero. A median of zero is no plan, so plan with the mean."
        )
    if (launch := hurdle.before_launch) > hurdle.series.period / 2:
        found.append(f"The {counted(launch, 'zero')} before the launch count as no history.")
    if hurdle.has_timetable:
        found.append("Times at which the series is always closed get zero.")
    return tuple(found)


def finding_notes(findings: Sequence[Finding]) -> tuple[str, ...]:
    """The open ones with their odds, and the others unless they are many."""
    past = [each for each in findings if not (each.is_kept or each.odds)]
    followed, set_aside = "The forecast follows it.", "That is set aside."
    found = [f"{x.sentence} {followed if x.kind == 'shift' else set_aside}" for x in past]
    if len(past) > MOST_NAMED:
        found = [f"{len(past):,} spikes, closures and changes are allowed for."]
    return (*found, *(f"{each.sentence} {each.outlook}" for each in findings if each.outlook))
