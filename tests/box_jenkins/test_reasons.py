"""A step's sentences agree with the figures that they stand beside, and with `auto_arima`'s."""

import re

import pytest

from benchmarks import corpus
from lagwise import auto_arima, read_series
from lagwise.io import ReadChoices, Source
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.summaries import trail_rows
from lagwise.workspace.steps import reasons
from tests.simulate import as_source

KINDS = ["yearly", "quarterly", "monthly, short", "monthly, long", "monthly, signed", "weekly"]


def assert_transform_agrees(study):
    why, transform = reasons.transform(study).why, study.preprocessing.transform
    if "than with no transform" in why:
        assert why.startswith("With the log" if transform.is_log else "With the square root")
        saving, *rival = map(int, re.findall(r"(\d+)% smaller", why))
        assert saving >= max([5, *rival])
    else:
        assert transform.lam is None
        for saving, needed in re.findall(r"(\d+)% smaller, short of the (\d+)%", why):
            assert int(saving) <= int(needed)


def assert_differences_agree(study):
    why, d = reasons.difference(study).why, study.preprocessing.d
    *_, verdict = trail_rows(study)[-1 - min(d, 1)]  # the row without the last difference
    assert ("find it stationary" in why) == (verdict == "Stationary")
    assert ("find it non-stationary" in why) == (verdict == "Non-stationary")
    if "disagree" in why and not d:
        assert why.endswith(("smaller.", "undo it."))
    assert ("is strong" in reasons.seasonal_difference(study).why) == study.preprocessing.D


def assert_model_agrees(study):
    winner, why = study.job.winner, reasons.model(study).why
    rows = {each.model.label: each for each in study.job.search.ranked() if each.usable}
    for name, shown in re.findall(r"lowest (AICc|BIC) \((.*?)\)", why):
        lowest = min(getattr(each, name.lower()) for each in rows.values())
        assert float(shown) == pytest.approx(lowest, abs=0.006) == getattr(winner, name.lower())
    for label, gain, needed in re.findall(r"of (.*?) is lower by ([\d.]+),.* by (\d+)", why):
        assert float(gain) == pytest.approx(winner.aicc - rows[label].aicc, abs=0.006)
        assert float(gain) <= int(needed)
    for label, theirs, own in re.findall(r"That of (.*) \(AICc (.*), against (.*)\)", why):
        assert (theirs, own) == (f"{rows[label].aicc:.2f}", f"{winner.aicc:.2f}")
    assert re.search(r"\d", why)


@pytest.mark.parametrize("kind", [*KINDS, "daily"])
def test_no_reason_contradicts_its_page_and_the_pages_are_auto_arima(shared, kind):
    for _, case in corpus.cases(6 if kind in KINDS else 3).query("kind == @kind").iterrows():
        past = corpus.scorer()["split"](case)[0]
        choices = ReadChoices(keep_partial=True, absent="gap", keep_sentinels=True)
        forecast = SeriesForecast(Analysis.of(as_source(past), choices, horizon=5, point="median"))
        study, model = forecast.study, auto_arima(forecast.data.series)

        for check in (assert_transform_agrees, assert_differences_agree, assert_model_agrees):
            check(study)
        assert model.model == study.model
        assert model.reasons["orders"] == reasons.model(study).why
        expected = model.forecast(5)
        assert forecast.forecast()[expected.columns].to_numpy() == pytest.approx(
            expected.to_numpy()
        )


def test_a_smooth_trend_has_its_drift_among_the_candidates(shared):
    source = Source.from_path(shared / "failing-inputs" / "five-steps" / "smooth.csv")
    study = SeriesForecast(Analysis.of(source)).study

    assert study.first_candidate.orders.constant
    assert_model_agrees(study)


def test_three_years_are_enough_for_a_seasonal_difference(shared):
    sales = read_series(shared / "failing-inputs" / "five-steps" / "three-years.csv").series

    assert auto_arima(sales).seasonal[1] == 1
    assert auto_arima(sales[:29]).reasons["D"].endswith("needs 30 values, and there are 29.")
