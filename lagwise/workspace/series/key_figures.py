"""What one scenario's forecast comes to: its totals, its headline and the stock that it needs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lagwise.core.distribution import LEVELS
from lagwise.core.frequency import Frequency
from lagwise.core.memo import once
from lagwise.core.point import point_of
from lagwise.core.wording import compact, counted, number, stamp
from lagwise.io.series.keys import names_level
from lagwise.regressors.zeros.hurdle import is_intermittent
from lagwise.workspace.choices import Question
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.totals import Totals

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


def figures_by_scenario(forecast: SeriesForecast) -> list["KeyFigures"]:
    return [KeyFigures(forecast, scenario) for scenario in forecast.scenarios]


class KeyFigures:
    def __init__(self, forecast: SeriesForecast, scenario: int = 0) -> None:
        self._forecast, self.distribution = forecast, forecast.distribution(scenario)
        self.name = f"Scenario {'AB'[scenario]}"

    @once
    def totals(self) -> Totals:
        forecast, levels = self._forecast, self._forecast.levels
        return forecast.data.derived.get(
            (Totals, self.distribution, levels, forecast.point),
            lambda: Totals(
                self.distribution, forecast.data.series, forecast.frequency, levels, forecast.point
            ),
        )

    @once
    def question(self) -> Question:
        """With its suggestions filled in. Prices and rates do not add up, so they are averaged."""
        forecast, asked = self._forecast, self._forecast.choices.question
        series = forecast.data.series.dropna()
        is_smooth = 0 < series.diff().abs().mean() < SMOOTH * series.abs().mean()
        average = (
            bool(names_level(forecast.data.name) or is_smooth) and asked.view != "running_total"
        )
        return replace(
            asked,
            average=average if asked.average is None else asked.average,
            lead_time=asked.lead_time or min(USUAL_LEAD_TIME, forecast.horizon),
        )

    @property
    def main_level(self) -> float:
        """The interval to give where there is room for one."""
        return min(self._forecast.levels, key=lambda level: abs(level - LEVELS[0]))

    @property
    def headline(self) -> list[KeyFigure]:
        middle = self._rate() if is_counted(self._forecast) else self._peak()
        return [self.whole(), middle, *self._change()]

    def whole(self) -> KeyFigure:
        forecast, average = self._forecast, bool(self.question.average)
        found, level = self.totals.whole(average), self.main_level
        point = forecast.point if average else "mean"
        lower, upper = (compact(found[f"{side}_{level:g}"]) for side in ("lower", "upper"))
        return KeyFigure(
            f"{'Average' if average else 'Total'} over {self._steps(forecast.horizon)}",
            compact(found["value"]),
            f"Of the {point}s; {level:g}% interval: {lower} to {upper}",
        )

    def _peak(self) -> KeyFigure:
        line, index = point_of(self.distribution, self._forecast.point), self.distribution.index
        high, low = (
            stamp(index[at], self._forecast.frequency.name) for at in (line.argmax(), line.argmin())
        )
        if compact(line.min()) == compact(line.max()):
            return KeyFigure("Peak", compact(line.max()), "The forecast is flat")
        return KeyFigure(f"Peak, {high}", compact(line.max()), f"Low: {compact(line.min())}, {low}")

    def _rate(self) -> KeyFigure:
        return KeyFigure(
            f"Mean per {self._forecast.frequency.unit}",
            number(self.distribution.mean.mean(), 3),
            f"The median is {number(np.median(self.distribution.median), 3)}",
        )

    def _change(self) -> list[KeyFigure]:
        """On the same steps a year before, or else on the latest ones."""
        forecast, past = self._forecast, self._forecast.data.series.to_numpy()
        lag = year_lag(forecast.frequency)
        is_yearly = 0 < lag <= len(past)
        before = past[-(lag if is_yearly else forecast.horizon) :][: forecast.horizon]
        seen, steps = ~np.isnan(before), self._steps(len(before))
        if not seen.any():
            return []
        was, will = before[seen].mean(), self.distribution.mean[: len(before)][seen].mean()
        is_relative = was > 0 and self.distribution.floor == 0
        size = f"{abs(will / was - 1):.1%}" if is_relative else compact(abs(will - was))
        return [
            KeyFigure(
                "Year on year" if is_yearly else f"On the last {steps}",
                f"{'−' if will < was else '+'}{size}",
                f"{steps}: mean {compact(will)}, from {compact(was)}",
            )
        ]

    @property
    def stock(self) -> str:
        lead_time, service_level = self.question.lead_time or 1, self.question.service_level
        if lead_time > self._forecast.horizon:
            return f"The lead time is longer than the horizon. Raise that to {lead_time:,}."
        needed = self.distribution.stock(lead_time, service_level / 100)
        return (
            f"A stock of {number(needed)} covers the next {self._steps(lead_time)} with a chance "
            f"of at least {service_level:g}%. The expected demand is "
            f"{number(self.distribution.mean[:lead_time].sum(), 3)}."
        )

    def _steps(self, count: int) -> str:
        return counted(count, self._forecast.frequency.unit)
