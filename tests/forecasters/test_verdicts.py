import numpy as np
import pandas as pd
import pytest

from lagwise.core.frequency import frequency_named
from lagwise.core.timeseries import TimeSeries
from lagwise.evaluation.backtest import Backtest
from lagwise.forecasters import verdicts
from lagwise.forecasters.verdicts import coverage_sentence


def verdict(own, rivals, period, frequency):
    return verdicts.verdict(
        own, rivals, TimeSeries(pd.Series(), frequency_named(frequency), period)
    )


def missing_by(errors, origins=range(4)):
    """Five forecasts of 100 from each origin, with bands of ±10 and ±20."""
    origin = np.repeat(origins, 5)
    forecast = 100.0 + np.resize(errors, len(origin))
    step = np.resize(np.arange(1, 6), len(origin))
    bands = {"lower_80": -10, "upper_80": 10, "lower_95": -20, "upper_95": 20}
    points = {"origin": origin, "step": step, "time": origin + step, "actual": 100.0}
    points |= {"forecast": forecast, **{name: forecast + by for name, by in bands.items()}}
    return Backtest(pd.DataFrame(points), 1.0)


@pytest.mark.parametrize(
    ("error", "words", "tone"),
    [
        (7.7, "23% more accurate than repeating last year", "good"),
        (9.8, "no better than repeating last year", "neutral"),
        (15, "less accurate than repeating last year (seasonal naive), with 50% more error", "bad"),
    ],
)
def test_the_verdict_compares_mean_absolute_errors(error, words, tone):
    baselines = {"Naive": missing_by(30), "Seasonal naive": missing_by(10)}

    found = verdict(missing_by(error), baselines, 12, "monthly")

    assert words in found.sentence
    assert found.tone == tone


@pytest.mark.parametrize(
    ("period", "frequency", "words"),
    [(7, "daily", "last week"), (24, "hourly", "the last day"), (6, "none", "the last 6 steps")],
)
def test_the_season_is_named(period, frequency, words):
    found = verdict(missing_by(5), {"Seasonal naive": missing_by(10)}, period, frequency)

    assert f"repeating {words}" in found.sentence


def test_a_weak_yardstick_does_not_flatter_the_model():
    baselines = {"Naive": missing_by(10), "Seasonal naive": missing_by(50), "ETS": missing_by(6)}

    found = verdict(missing_by(8), baselines, 12, "monthly")

    assert "20% more accurate than repeating the last value" in found.sentence
    assert "ETS did better, with 25% less error" in found.sentence


def test_only_shared_origins_count():
    rival = missing_by([1000] * 5 + [10] * 15)

    found = verdict(missing_by(5, origins=[1, 2, 3]), {"Naive": rival}, 1, "yearly")

    assert "Over 3 past forecasts, it was 50% more accurate" in found.sentence


def test_two_origins_are_too_few_to_tell():
    few = missing_by(1, origins=[0, 1])

    assert "too little data to tell" in verdict(few, {"Naive": missing_by(9)}, 1, "none").sentence
    assert "too little data to tell" in coverage_sentence(few)


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ([0, 0, 0, 0, 15], "coverage of 80% and 100%: about as they should"),
        ([0, 0, 15, 15, 25], "coverage of 40% and 80%: they were too narrow"),
        ([0], "cautious"),
        ([0] * 13 + [15] * 7, "coverage of 65% and 100%: they were too narrow"),
        ([0] * 16 + [15] + [25] * 3, "coverage of 80% and 85%: they were too narrow"),
    ],
)
def test_coverage_in_words(errors, words):
    assert words in coverage_sentence(missing_by(errors))


def test_the_same_time_last_week_is_the_yardstick_where_it_is_the_best():
    baselines = {"Seasonal naive": missing_by(30), "Weekly naive": missing_by(10)}

    found = verdict(missing_by(15), baselines, 24, "hourly")

    assert "less accurate than repeating the same time last week" in found.sentence
    assert found.tone == "bad"
