"""Step 1's account of a series: the breaks and holidays that the structural model found."""

from collections import Counter

import numpy as np
import pandas as pd

from lagwise.core.wording import counted, listed, number
from lagwise.regressors.calendar.holidays import FEASTS, feast_dates, holidays_of
from lagwise.regressors.grid import days_within, row_spans, years_of
from lagwise.workspace.steps.study import Study

KINDS = {
    "spike": "spike",
    "temporary change": "temporary change",
    "shift": "shift",
    "closure": "closure",
    "unsettled": "late change",
    "stopped": "stop",
}
MOST_NAMED = 4  # holidays in a sentence


def holiday_effects(study: Study) -> pd.DataFrame:
    """Those whose effect is clear, the largest first."""
    effects = study.forecasts.effects
    clear = effects[(effects["kind"] == "holiday") & (effects["lower"] * effects["upper"] > 0)]
    return clear.sort_values("effect", key=abs, ascending=False)


def holiday_names(study: Study) -> pd.Series:
    """For each point in one of those holidays, its name. A day of hours has it at noon."""
    index = study.data.series.index
    place = study.forecasts.place
    names = np.full(len(index), "", object)
    if len(effects := holiday_effects(study)):
        starts, ends = row_spans(index, study.frequency)
        years = years_of(starts)
        named = {name: feast_dates(name, *years) for name in FEASTS}
        named |= holidays_of(place, *years).named if place else {}
        for name in effects["name"][::-1]:
            names[days_within(named.get(name, starts[:0]), starts, ends) > 0] = name
        if study.frequency.days < 1:
            names[~((index.hour >= 12) & (np.roll(index.hour, 1) < 12))] = ""
    return pd.Series(names, index)[names != ""]


def holidays_sentence(study: Study) -> str:
    effects = holiday_effects(study)
    place = study.forecasts.place
    named = [
        f"{row.name} {'−' if row.effect < 0 else '+'}{number(abs(row.effect), 2)}"
        f"{'%' if row.unit == '%' else ''}"
        for row in effects.head(MOST_NAMED).itertuples()
    ]
    if len(effects) > MOST_NAMED:
        named.append(f"{len(effects) - MOST_NAMED} more")
    return f"{place.name}: {listed(named)}." if place else f"{listed(named)}."


def summary(study: Study) -> str:
    counts = Counter(KINDS[each.kind] for each in study.forecasts.findings)
    holidays = len(holiday_effects(study))
    found = [
        counted(count, noun) for noun, count in ({"holiday": holidays} | counts).items() if count
    ]
    if not found:
        further = "further " if study.choices.effects.shocks else ""
        return f"No {further}spike, shift, closure or holiday stands out."
    return f"{listed(found)}. The forecasts allow for that; the data are never altered."
