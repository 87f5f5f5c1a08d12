"""What a recommended forecast is made of: its members, its components and what it set aside."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.forecaster import FittedForecaster
from lagwise.core.times import key_at
from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import counted, listed, number, stamp
from lagwise.forecasters.exact import DegenerateFit
from lagwise.forecasters.intermittent import Intermittent, IntermittentFit
from lagwise.forecasters.recommended import RecommendedFit, future_drivers, lacking_drivers
from lagwise.forecasters.sarima import SarimaFit
from lagwise.forecasters.with_effects import WithEffectsFit, ceiling_of
from lagwise.regressors.adjustment import Adjustment
from lagwise.regressors.holiday_dates import FEASTS
from lagwise.regressors.structure_terms import DRIVER, TRADING_DAYS
from lagwise.regressors.units import Units
from lagwise.stats.outliers import Outlier

RECIPE = (
    "Seasons, holidays, events and drivers are measured together and taken out, and outliers are "
    "set aside. Several methods forecast what is left, each weighted by how well it forecasts "
    "from earlier points of the series, and the effects are put back. The errors of those past "
    "forecasts set the bands."
)
SHOWN_WEIGHT = 0.01


class MemberForecast(NamedTuple):
    name: str
    detail: str
    forecast: pd.Series


class SetAside(NamedTuple):
    key: str  # in `Assumptions.kept`, it puts the outlier back
    outlier: Outlier
    times: pd.Index
    sentence: str
    is_kept: bool


def members(
    fitted: RecommendedFit, horizon: int, future: pd.DataFrame | None = None
) -> list[MemberForecast]:
    """Those that count, the weightiest first."""
    fit, index = fitted.fit, fitted.series.future_index(horizon)
    rest = fit.rest if isinstance(fit, WithEffectsFit) else fit
    if not isinstance(fit, WithEffectsFit) or isinstance(rest, DegenerateFit | IntermittentFit):
        name = rest.name if isinstance(rest, DegenerateFit) else Intermittent.name
        alone = pd.Series(fitted.forecast(horizon, future).median, index, name=name)
        return [MemberForecast(name, "The only member.", alone)]
    known, found = future_drivers(fitted.series, horizon, future)[0], []
    blended = rest.forecast(horizon)
    for at in np.argsort(-rest.weights)[: np.sum(rest.weights >= SHOWN_WEIGHT)]:
        method, centre = rest.methods[at], rest.parts(horizon)[at].centre[-horizon:]
        made = fit.restored(replace(blended, centre=centre), known)
        detail = f"{method.description}; {rest.weights[at]:.0%} of the forecast."
        found.append(
            MemberForecast(method.name, detail, pd.Series(made.median, index, name=method.name))
        )
    return found


def set_aside(fitted: RecommendedFit) -> list[SetAside]:
    """The outliers and closures, in order of time, with those that the user has put back."""
    if isinstance(fitted.fit, IntermittentFit):
        return [_huge_order(fitted.fit, int(at)) for at in fitted.fit.one_offs]
    adjustment = fitted.adjustment
    if adjustment is None:
        return []
    index, spells = adjustment.series.index, adjustment.closed_spells
    found = [x for x in adjustment.outliers if adjustment.is_kept(x) or x in adjustment.set_aside]
    # Zeros that last are believed, and zeros that were put back come up again as outliers.
    found += spells[: len(spells) - adjustment.ending.is_closed]
    by_start = {each.start: each for each in found}
    return [
        SetAside(
            key_at(index, each.start),
            each,
            index[each.start : each.stop],
            _outlier_sentence(adjustment, each),
            adjustment.is_kept(each),
        )
        for _, each in sorted(by_start.items())
    ]


def _huge_order(fit: IntermittentFit, at: int) -> SetAside:
    series, size = fit.series, fit.series.array[at]
    time = stamp(series.index[at], series.frequency.name)
    return SetAside(
        key_at(series.index, at),
        Outlier("one-off", at, at + 1, size),
        series.index[at : at + 1],
        f"The demand of {number(size)} on {time} is far larger than the others.",
        fit.assumptions.keeps(series.index, at),
    )


def _outlier_sentence(adjustment: Adjustment, outlier: Outlier) -> str:
    series = adjustment.series
    ends = (series.index[at] for at in (outlier.start, outlier.stop - 1))
    first, last = (stamp(time, series.frequency.name) for time in ends)
    subject = f"{first} was" if outlier.stop - outlier.start == 1 else f"{first} to {last} were"
    if outlier.is_closure:
        if outlier.kind == "unsettled":
            return f"The last value ({first}) is zero."
        return f"{subject} zero, as in a closure or a stock-out."
    transform = replace(adjustment.model.transform, shift=0.0)
    size = Units(transform, 1.0).size(outlier.size)
    side = "higher" if outlier.size > 0 else "lower"
    if outlier.kind == "shift":
        return f"From {first} on, the level is {size} {side}."
    if outlier.kind == "unsettled":
        return f"The last value ({first}) is {size} {side} than expected."
    return f"{subject} {size} {side} than expected."


def notes(
    fitted: FittedForecaster, horizon: int, future: pd.DataFrame | None = None
) -> tuple[str, ...]:
    """What a reader of the forecast should know of how it was made."""
    if not isinstance(fitted, RecommendedFit):
        return tuple(
            _driver_notes(fitted.series, horizon, future) if isinstance(fitted, SarimaFit) else ()
        )
    fit, series, history = fitted.fit, fitted.series, fitted.history
    found = []
    if left_out := int(series.values.count() - series.values.loc[history.index[0] :].count()):
        is_launch = not series.values.loc[: history.index[0]].iloc[:-1].any()
        found.append(
            f"The {counted(left_out, 'zero')} before the launch count as no history."
            if is_launch
            else f"It learns from the latest {history.values.count():,} observations."
        )
    if isinstance(fit, WithEffectsFit):
        return (*found, *_effect_notes(fitted, fit.adjustment, horizon, future))
    if isinstance(fit, IntermittentFit):
        return (*found, *_intermittent_notes(fitted, fit, horizon, future))
    found.append(fit.note)
    if unused := list(series.drivers):
        found.append(f"The series has too few values to show an effect of {listed(unused)}.")
    return tuple(found)


def _intermittent_notes(
    fitted: RecommendedFit, fit: IntermittentFit, horizon: int, future: pd.DataFrame | None
) -> list[str]:
    series = fit.series
    found = [
        f"Demand is intermittent: {(series.values == 0).sum() / series.values.count():.0%} of the "
        "values are zero. The forecast is the median; plan with the mean of "
        f"{number(fitted.forecast(horizon, future).mean.mean(), 3)} a {series.frequency.unit}."
    ]
    found += [f"{x.sentence} Its size is set aside." for x in set_aside(fitted) if not x.is_kept]
    is_felt = fit.effects.any(axis=1)
    for names, sentence in (
        (fit.effects.index[is_felt], "It allows for {}."),
        (fit.effects.index[~is_felt], "The demand shows no clear effect of {}."),
        (
            lacking_drivers(series, horizon, future),
            "Future values of {} are not given, so they are forecast.",
        ),
    ):
        found += [sentence.format(listed(names))] if len(names) else []
    return found


def _effect_notes(
    fitted: RecommendedFit, adjustment: Adjustment, horizon: int, future: pd.DataFrame | None
) -> list[str]:
    model, series, found = adjustment.model, adjustment.series, []
    if place := model.terms.place:
        is_found = adjustment.assumptions.place is None
        found.append(
            f"The series follows the holidays of {place.name}, so the forecast does too."
            if is_found
            else f"It allows for the holidays of {place.name}."
        )
    moving = [
        name for name in model.terms.optional if name in model.shown and not model.grid.is_daily
    ]
    if moving:
        named = [name if name in FEASTS else TRADING_DAYS.lower() for name in moving]
        found.append(f"It allows for {listed(named)}.")
    if unused := [name for name in model.series.drivers if DRIVER + name not in model.shown]:
        found.append(f"Left out, as it never varies in the past: {listed(unused)}.")
    found += _driver_notes(fitted.series, horizon, future)
    aside = [x for x in set_aside(fitted) if not (x.is_kept or x.outlier.is_closure)]
    if len(aside) > 3:
        found.append(
            f"{len(aside):,} outliers and shifts are allowed for, so as not to be repeated."
        )
    verdicts = {
        "one-off": "That is set aside.",
        "shift": "The forecast follows it.",
        "unsettled": "It is not believed yet, but the bands allow for it.",
    }
    shown = (
        aside if len(aside) <= 3 else [each for each in aside if each.outlier.kind == "unsettled"]
    )
    found += [f"{each.sentence} {verdicts[each.outlier.kind]}" for each in shown]
    return [*found, *_bound_notes(adjustment, horizon), *_gap_notes(series.values)]


def _driver_notes(series: TimeSeries, horizon: int, future: pd.DataFrame | None) -> list[str]:
    if not (lacking := lacking_drivers(series, horizon, future)):
        return []
    return [
        f"Future values of {listed(lacking)} are not given. They are forecast, with wider bands."
    ]


def _bound_notes(adjustment: Adjustment, horizon: int) -> list[str]:
    closures, ending, series = adjustment.closures(horizon), adjustment.ending, adjustment.series
    found = []
    if np.isinf(ending.size):
        zeros = f"The series ends in {counted(ending.points, 'zero')}"
        found.append(
            f"{zeros}, so it is taken to have stopped. The upper bands allow for a restart."
            if ending.is_closed
            else f"{zeros}, taken as a short closure. The lower bands allow for it to last."
        )
    elif closures.unplanned.any():
        found.append(f"{counted(closures.unplanned.sum(), 'zero')} set aside as closures.")
    if closures.ahead.any():
        found.append("Times at which the series is always closed get zero.")
    if np.isfinite(ceiling := ceiling_of(series)):
        found.append(f"The series keeps reaching {number(ceiling)}, so no forecast passes that.")
    return found


def _gap_notes(values: pd.Series) -> list[str]:
    return ["The members bridge the gaps with the season and a line."] * values.hasnans
