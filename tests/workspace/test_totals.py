import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from lagwise.core.distribution import LocationScale
from lagwise.core.frequency import frequency_named
from lagwise.core.series import future_index
from lagwise.core.transform import Transform
from lagwise.workspace.choices import Analysis, Question
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.totals import Changes, Totals
from tests.simulate import as_source, monthly, seasonal_sales

SALES = seasonal_sales()
NOISE = np.eye(12)[0]
TO_AUGUST = monthly([100] * 32, "2023-01")


def totals_of(psi, past=SALES):
    """Twelve steps around 100, with shocks of unit variance."""
    scale = np.sqrt(np.cumsum(psi**2))
    distribution = LocationScale(
        future_index(past.index, 12), Transform(), np.full(12, 100.0), scale, psi
    )
    return Totals(distribution, past, frequency_named("monthly"))


@pytest.mark.parametrize(
    ("psi", "deviation"),
    # The sum of 12 independent errors has variance 12, and of a random walk 1² + ... + 12².
    [(np.eye(12)[0], 12**0.5), (np.ones(12), 650**0.5)],
    ids=["noise", "random walk"],
)
def test_the_band_of_a_total_follows_from_its_variance(psi, deviation):
    (year,) = totals_of(psi).table("year", average=False).itertuples()

    assert year.value == pytest.approx(1200)
    assert year.upper_95 - year.lower_95 == pytest.approx(2 * 1.96 * deviation, rel=0.03)


def test_a_year_that_has_begun_includes_its_actuals_and_one_cut_short_is_left_out():
    table = totals_of(np.ones(12), SALES[:-3]).table("year", average=False)

    assert table.index.tolist() == ["2009"]
    assert table["value"].iloc[0] == pytest.approx(SALES["2009-01":"2009-09"].sum() + 300)


def test_days_that_are_never_observed_add_nothing_to_a_total():
    past = pd.Series(100.0, pd.date_range("2024-01-01", "2024-02-03"))
    past[past.index.day_of_week == 6] = np.nan
    distribution = LocationScale(
        future_index(past.index, 8), Transform(), np.full(8, 100.0), np.ones(8), np.ones(8)
    )

    table = Totals(distribution, past, frequency_named("daily")).table("week", average=False)

    assert table["value"].to_dict() == pytest.approx({"Week of 2024-02-05": 600})


def test_the_floor_at_zero_does_not_inflate_a_total():
    noise = LocationScale(
        future_index(SALES.index, 12),
        Transform(),
        np.ones(12),
        np.full(12, 3.0),
        np.eye(12)[0],
        floor=0,
    )

    (year,) = Totals(noise, SALES, frequency_named("monthly")).table("year", False).itertuples()

    assert (year.value, year.lower_95) == (pytest.approx(12), 0)


def test_the_chance_of_passing_the_upper_80_band_is_a_tenth():
    study = SeriesForecast(Analysis.of(as_source(SALES)))
    target = study.forecast().upper_80["2010-05-01"]
    totals = Totals(study.distribution(), SALES, study.frequency)

    span = totals.span(Question(first="2010-05-01", last="2010-05-01", target=target))

    assert span.endswith("is 10%.")


def test_a_span_counts_its_actual_values():
    # Eight known months of 100, and four more with a deviation of 2: 1,202 is one above the mean.
    span = totals_of(NOISE, TO_AUGUST).span(Question(first="2025", last="2025", target=1202))

    assert "12 months, with 8 actual values) is 1,200" in span
    assert span.endswith("is 16%.")


@pytest.mark.parametrize("ends", [("2026", "2026"), ("2022", "2025"), ("2027", None)])
def test_a_span_is_never_cut_short(ends):
    span = totals_of(NOISE, TO_AUGUST).span(Question(first=ends[0], last=ends[1], target=1))

    assert "chance" not in span
    assert "raise the horizon" in span


def test_a_year_with_a_gap_is_totalled_with_an_estimate_of_it():
    past = TO_AUGUST.mask(TO_AUGUST.index == "2025-03-01")

    (year,) = totals_of(NOISE, past).table("year", average=False).itertuples()

    assert (year.value, year.actual_steps, year.gaps) == (pytest.approx(1200), 7, 1)


def test_a_total_under_a_log_is_a_sum_of_means():
    index = future_index(SALES.index, 12)
    logs = LocationScale(index, Transform(0.0), np.zeros(12), np.full(12, 0.5), NOISE)

    totals = Totals(logs, SALES, frequency_named("monthly"))

    # The mean of a log-normal is exp(σ²/2).
    assert totals.table("year", False)["value"].item() == pytest.approx(
        12 * np.exp(0.125), rel=0.01
    )
    assert "sums of means" in totals.note(average=False)
    assert "are means" not in totals_of(NOISE).note(average=False)


def test_a_years_rate_on_the_year_before_has_the_band_of_its_average():
    # Twelve independent errors of size 1 around 100, after a year at 80: 25% ± 1.96 / √12 / 0.8.
    changes = Changes(totals_of(NOISE, monthly([80] * 24)), 12, "%", "Year-on-year change")

    (year,) = changes.table("year", average=False).itertuples()

    assert year.value == pytest.approx(25)
    assert year.upper_95 - year.value == pytest.approx(1.96 / 12**0.5 / 0.8, rel=0.05)
    assert changes.span(Question(target=25)).split()[-1] in ("49%.", "50%.", "51%.")


def test_a_days_peak_is_the_highest_of_its_hours():
    past = pd.Series(100.0, pd.date_range("2024-01-01", periods=60, freq="h"))  # to 3 Jan 11:00
    index = future_index(past.index, 48)
    centre = np.where(index.hour.isin([18, 19]), 200.0, 100.0)
    distribution = LocationScale(index, Transform(), centre, np.ones(48), np.eye(48)[0])

    (day,) = Totals(distribution, past, frequency_named("hourly")).daily_peaks().itertuples()

    # The higher of two independent normal values has the quantile p where Φ(x)² = p.
    expected = 200 + norm.ppf(np.sqrt([0.025, 0.5, 0.975]))
    assert day.time == pd.Timestamp("2024-01-04 18:00")
    assert [day.lower_95, day.peak, day.upper_95] == pytest.approx(expected, abs=0.08)
