"""What a forecast comes to: its totals, its headline and the stock that it needs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.frequency import Frequency
from lagwise.core.point import point_of
from lagwise.core.wording import compact, counted, number, stamp
from lagwise.io.series.keys import names_level
from lagwise.regressors.zeros.hurdle import is_intermittent
from lagwise.workspace.choices import Question
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.totals import Totals, interval

SMOOTH = 0.015  # a usual step below this share of the level marks a price, an index or a stock
USUAL_LEAD_TIME = 3


class KeyFigure(NamedTuple):
    label: str
    value: str
    detail: str


def year_lag(frequency: Frequency) -> int:
    """The steps back to a year before, on the same weekday; 0 without dates."""
    return round((364 if frequency.days < 7 else 365.25) / frequency.days) if frequency.days else 0


def is_counted(forecast: SeriesForecast) -> bool:
    """Whether the values are so few or so small that the mean says more than the median."""
    series = forecast.study.forecasts.series
    return is_intermittent(series) or bool(series.grain)


def totals_ahead(forecast: SeriesForecast) -> Totals:
    made = forecast.distribution()
    levels = forecast.levels
    point = forecast.point
    return forecast.data.derived.get(
        (Totals, made, levels, point),
        lambda: Totals(made, forecast.data.series, forecast.frequency, levels, point),
    )


def question_of(forecast: SeriesForecast) -> Question:
    """With its suggestions filled in. Prices and rates do not add up, so they are averaged."""
    asked = forecast.choices.question
    series = forecast.data.series.dropna()
    is_smooth = 0 < series.diff().abs().mean() < SMOOTH * series.abs().mean()
    average = bool(names_level(forecast.data.name) or is_smooth) and asked.view != "running_total"
    return replace(
        asked,
        average=average if asked.average is None else asked.average,
        lead_time=asked.lead_time or min(USUAL_LEAD_TIME, forecast.horizon),
    )


def main_level(forecast: SeriesForecast) -> float:
    """The interval to give where there is room for one."""
    return min(forecast.levels, key=lambda level: abs(level - LEVELS[0]))


def headline(forecast: SeriesForecast) -> list[KeyFigure]:
    second = [_whole(each)._replace(label="In scenario B") for each in forecast.scenarios[1:]]
    middle = _rate(forecast) if is_counted(forecast) else _peak(forecast)
    shape = [middle] if forecast.horizon > 1 else []
    return [_whole(forecast), *second, *shape, *_change(forecast)]


def _whole(forecast: SeriesForecast) -> KeyFigure:
    average = question_of(forecast).average
    level = main_level(forecast)
    found = totals_ahead(forecast).whole(average)
    kind, point = ("Average", forecast.point) if average else ("Total", "mean")
    return KeyFigure(
        f"{kind} over {counted(forecast.horizon, forecast.frequency.unit)}",
        compact(found["value"]),
        f"Of the {point}s; {level:g}% interval: {interval(found, level, compact)}",
    )


def _peak(forecast: SeriesForecast) -> KeyFigure:
    line = pd.Series(point_of(forecast.distribution(), forecast.point), forecast.index)
    (peak, high), (trough, low) = (
        (stamp(time, forecast.frequency.name), compact(line[time]))
        for time in (line.idxmax(), line.idxmin())
    )
    if low == high:
        return KeyFigure("Peak", high, "The forecast is flat")
    return KeyFigure(f"Peak, {peak}", high, f"Low: {low}, {trough}")


def _rate(forecast: SeriesForecast) -> KeyFigure:
    return KeyFigure(
        f"Mean per {forecast.frequency.unit}",
        number(forecast.distribution().mean.mean(), 3),
        f"The median is {number(np.median(forecast.distribution().median), 3)}",
    )


def _change(forecast: SeriesForecast) -> Iterator[KeyFigure]:
    """On the same steps a year before, or else on the latest ones."""
    made = forecast.distribution()
    past = forecast.data.series.to_numpy()
    lag = year_lag(forecast.frequency)
    is_yearly = 0 < lag <= len(past)
    before = past[-(lag if is_yearly else forecast.horizon) :][: forecast.horizon]
    seen = np.flatnonzero(~np.isnan(before))
    steps = counted(len(before), forecast.frequency.unit)
    if len(seen):
        was = before[seen].mean()
        will = made.mean[seen].mean()
        is_relative = was > 0 and made.floor == 0
        size = f"{abs(will / was - 1):.1%}" if is_relative else compact(abs(will - was))
        yield KeyFigure(
            "Year on year" if is_yearly else f"On the last {steps}",
            f"{'−' if will < was else '+'}{size}",
            f"{steps}: mean {compact(will)}, from {compact(was)}",
        )


def stock_sentence(forecast: SeriesForecast) -> str:
    made = forecast.distribution()
    asked = question_of(forecast)
    if (steps := asked.lead_time or 1) > forecast.horizon:
        return f"The lead time is longer than the horizon. Raise that to {steps:,}."
    return (
        f"A stock of {number(made.stock(steps, asked.service_level / 100))} covers the next "
        f"{counted(steps, forecast.frequency.unit)} with a chance of at least "
        f"{asked.service_level:g}%. The expected demand is {number(made.mean[:steps].sum(), 3)}."
    )
