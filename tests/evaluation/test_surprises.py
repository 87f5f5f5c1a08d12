"""`check`. Rates come from normal theory on simulated errors, and from the issue's real days."""

import io

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, auto_forecast, check, forecast_many
from lagwise.cli import main
from lagwise.core.distribution import Sampled
from lagwise.core.frequency import UNDATED, frequency_named, steps_in
from lagwise.evaluation.surprises import against, conclusion
from tests.panel.tables import KEYS, stores
from tests.simulate import seasonal_sales

RANDOM = np.random.default_rng(0)
NOISE = Sampled(pd.RangeIndex(24), 100 + RANDOM.standard_normal((2000, 24)))
WALK = Sampled(pd.RangeIndex(24), 100 + RANDOM.standard_normal((2000, 24)).cumsum(axis=1))
SLOW = Sampled(pd.RangeIndex(24), RANDOM.poisson(0.1, (2000, 24)).astype(float), floor=0)


def unusual(made, actual, **more):
    return np.flatnonzero(
        against(made, np.asarray(actual, float), UNDATED, **more).unusual
    ).tolist()


@pytest.mark.parametrize("made", [NOISE, WALK, SLOW], ids=["noise", "random walk", "slow sales"])
def test_what_the_forecast_allows_is_seldom_flagged(made):
    assert sum(bool(unusual(made, path)) for path in made.samples[-150:]) <= 4


def test_a_spike_is_flagged_alone_and_a_gap_is_not_checked():
    actual = np.full(24, 100.0)
    actual[[6, 7, 12]] = 102, 112, np.nan
    found = against(NOISE, actual, UNDATED)
    assert found.index[found.unusual].tolist() == [7]
    assert "12% above" in found.reason[7]
    assert conclusion(found).endswith("1 point could not be checked.")


def test_a_stretch_of_small_errors_counts_unless_errors_go_together():
    actual = np.full(24, 98.4)  # each is inside the noise's 95% interval; their mean is 7.8 σ off
    assert unusual(NOISE, actual) == list(range(24))
    assert unusual(WALK, actual) == []


def test_many_series_raise_the_bar():
    actual = np.r_[109, np.full(23, 100)]
    assert (unusual(NOISE, actual), unusual(NOISE, actual, series_tested=10_000)) == ([0], [])


@pytest.mark.parametrize("day", ["2014-06-11", "2014-07-22", "2014-08-14"])
def test_a_winter_day_of_load_is_flagged_only_when_it_is_cut(shared, day):
    path = shared / "field" / "victoria-load.csv"
    load = pd.read_csv(path, index_col=0, parse_dates=True).Demand[:day]
    assert not check(load, "1 day").unusual.any()
    load.loc[day] *= 7 / 8
    assert check(load, "1 day").unusual.sum() > 12


def test_the_expected_values_are_the_forecast_from_before_them():
    sales = seasonal_sales()
    found, made = check(sales, "1 quarter"), auto_forecast(sales[:-3], "3 months")
    assert found.time.tolist() == sales.index[-3:].tolist()
    assert found.actual.tolist() == sales[-3:].tolist()
    assert found.expected.tolist() == pytest.approx(made.forecast.tolist())
    assert found.upper_95.tolist() == pytest.approx(made.upper_95.tolist())


def test_a_table_names_the_series_in_python_and_in_the_shell(tmp_path, capsys):
    table = stores()
    is_last = table.month == table.month.max()
    table.loc[is_last & (table.store == "Ayr"), "sales"] *= 2.44
    table = pd.concat([table, table[is_last][:1].assign(store="Wick")])
    table.to_csv(path := tmp_path / "sales.csv", index=False)

    found = check(table, 1, by=KEYS).set_index("store")
    status = main(["check", str(path), "--by", "region", "--by", "store", "--workers", "1"])

    before = forecast_many(table[table.month < table.month.max()], "1 month", by=KEYS)
    assert found.expected[before.store].tolist() == pytest.approx(before.forecast.tolist())
    assert found.index[found.unusual].tolist() == ["Ayr"]
    assert found.reason["Wick"].startswith("Not checked")
    printed = capsys.readouterr()
    assert (status, "North: Ayr: The value of" in printed.err) == (3, True)
    assert pd.read_csv(io.StringIO(printed.out)).unusual.tolist() == found.unusual.tolist()


@pytest.mark.parametrize("last", [0, -1, 2.5, "soon", "1 day", 10_000])
def test_a_span_that_cannot_be_checked_is_refused(last):
    with pytest.raises(LagwiseError):
        check(seasonal_sales(), last)


@pytest.mark.parametrize(
    ("span", "frequency", "steps"),
    [
        ("1 week", "30min", 336),
        ("36 Hours", "hourly", 36),
        ("2 weeks", "business-daily", 10),
        ("3 days", "business-daily", 3),
        ("1 year", "weekly", 52),
        ("1.5 years", "monthly", 18),
        ("7", "none", 7),
    ],
)
def test_spans_as_steps(span, frequency, steps):
    assert steps_in(span, frequency_named(frequency)) == steps
