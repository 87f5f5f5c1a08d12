"""A backtest in words."""

from typing import Literal, NamedTuple

from lagwise.core.timeseries import TimeSeries
from lagwise.core.wording import capitalised, counted
from lagwise.evaluation.backtest import Backtest
from lagwise.forecasters.naive import Drift, Naive, SeasonalNaive, WeeklyNaive
from lagwise.forecasters.recommended import RECOMMENDED

FEWEST_ORIGINS = 3
FEWEST_VALUES = 6
CLEAR_MARGIN = 0.05  # a smaller difference in error is called a tie
USUAL_COVERAGE = {80: (0.74, 0.88), 95: (0.91, 1.0)}
TELLING_COVERAGE = 40  # values, below which a miss of those ranges may well be luck


class Verdict(NamedTuple):
    sentence: str
    tone: Literal["good", "neutral", "bad"]


def verdict(own: Backtest, baselines: dict[str, Backtest], series: TimeSeries) -> Verdict:
    """By mean absolute error: against the best way of repeating the past, then the rest."""
    rivals = {name: other for name, other in baselines.items() if _is_telling(own, other)}
    gains = {name: _gain(own, other) for name, other in rivals.items()}
    if not gains:
        return Verdict(
            "There is too little data to tell how accurate the forecast is: that takes "
            f"{FEWEST_ORIGINS} past forecasts and {FEWEST_VALUES} values to check them against.",
            "neutral",
        )
    repeats = [name for name in (SeasonalNaive.name, WeeklyNaive.name, Naive.name) if name in gains]
    yardstick = min(repeats or gains, key=gains.__getitem__)
    strongest = min(gains, key=gains.__getitem__)
    sentence, tone = _compared(gains[yardstick], _described(yardstick, series))
    past = counted(own.shared_with(rivals[yardstick]).n_origins, "past forecast")
    sentence = f"Over {past}, it was {sentence}."
    if strongest != yardstick and gains[strongest] <= -CLEAR_MARGIN:
        lead = _gain(rivals[strongest], own)
        name = _described(strongest, series)
        sentence += f" {capitalised(name)} did better, with {lead:.0%} less error."
        tone = "neutral" if tone == "good" else tone
    return Verdict(sentence, tone)


def coverage_sentence(backtest: Backtest) -> str:
    if not _is_telling(backtest, backtest):
        return "There is too little data to tell whether the intervals hold."
    if (backtest.points["lower_95"] == backtest.points["upper_95"]).all():
        return (
            "The past forecasts had intervals of no width, as the series followed an exact pattern."
        )
    held = backtest.coverage
    if any(held[level] < lowest for level, (lowest, _) in USUAL_COVERAGE.items()):
        reading = "they were too narrow, so allow for more than they show"
    elif any(held[level] > highest for level, (_, highest) in USUAL_COVERAGE.items()):
        reading = "they were on the cautious side"
    else:
        reading = "about as they should"
    if "should" not in reading and len(backtest.points) < TELLING_COVERAGE:
        reading += ", though so few values are a rough guide"
    return (
        f"Over {counted(len(backtest.points), 'forecast value')}, the 80% and 95% prediction "
        f"intervals had a coverage of {held[80]:.0%} and {held[95]:.0%}: {reading}."
    )


def _is_telling(own: Backtest, other: Backtest) -> bool:
    shared = own.shared_with(other)
    enough = shared.n_origins >= FEWEST_ORIGINS and shared.points["time"].nunique() >= FEWEST_VALUES
    return bool(enough and other.n_origins)


def _gain(own: Backtest, other: Backtest) -> float:
    """The share of the other's error that `own` saves."""
    ours = own.shared_with(other).accuracy.mae
    theirs = other.shared_with(own).accuracy.mae
    if theirs == 0:
        return -float("inf") if ours else 0.0
    return 1 - ours / theirs


def _compared(gain: float, rival: str) -> Verdict:
    if gain >= CLEAR_MARGIN:
        return Verdict(f"{gain:.0%} more accurate than {rival}", "good")
    if gain > -CLEAR_MARGIN:
        return Verdict(f"no better than {rival}", "neutral")
    excess = f"{-gain:.0%} more error" if gain > -10 else "many times the error"
    return Verdict(f"less accurate than {rival}, with {excess}", "bad")


def _described(name: str, series: TimeSeries) -> str:
    if name != SeasonalNaive.name:
        plain = {
            RECOMMENDED: "the recommended forecast",
            Naive.name: "repeating the last value (naive)",
            WeeklyNaive.name: "repeating the same time last week (weekly naive)",
            Drift.name: "extending the average trend (drift)",
        }
        return plain.get(name, name)
    frequency = series.frequency
    period = series.period
    for cycle, length in frequency.cycles:
        if round(length) == period:
            last = "last" if cycle in ("week", "year") else "the last"
            return f"repeating {last} {cycle} (seasonal naive)"
    return f"repeating the last {counted(period, frequency.unit)} (seasonal naive)"
