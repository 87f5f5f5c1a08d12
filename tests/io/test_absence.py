"""Absent, blank and zero are three things. Expected values are those generated."""

import numpy as np
import pandas as pd
import pytest

from lagwise import forecast_many
from lagwise.io import AmbiguousError, ReadChoices, read_panel, read_series

DAYS = pd.date_range("2024-01-01", periods=200, name="date")


def without_zeros(values):
    series = pd.Series(values, DAYS, name="units")
    return series[series != 0].to_csv()


def test_counts_that_never_show_a_zero_are_a_ledger(shared):
    path = shared / "awkward-tables" / "no-row-means-zero.csv"
    plain = (
        pd.read_csv(path, parse_dates=["date"]).pivot(index="date", columns="sku").units.fillna(0)
    )

    found = read_panel(path)
    one, total = read_series(path, where={"sku": "P5"}), read_series(path, aggregate="sum")

    assert found.is_ledger
    assert found.table.groupby("time").value.sum().tolist() == plain.sum(axis=1).tolist()
    assert one.series.tolist() == plain.P5[one.series.index[0] :].tolist()
    assert total.series.tolist() == plain.sum(axis=1).tolist()


def test_readings_far_from_zero_keep_their_gaps(read):
    rng = np.random.default_rng(0)
    values = rng.poisson(100, 200) * (rng.random(200) > 0.3)

    found = read(without_zeros(values)).series

    assert found.min() > 50
    assert found.hasnans


def test_where_it_is_unclear_the_reader_asks(read):
    rng = np.random.default_rng(0)
    content = without_zeros(rng.exponential(80, 200).round(2) * (rng.random(200) > 0.4))

    with pytest.raises(AmbiguousError, match='absent="zero", absent="gap"'):
        read(content)

    assert read(content, absent="zero").series.min() == 0
    assert read(content, absent="gap").series.hasnans


def test_a_blank_in_a_ledger_stays_unknown(read):
    values = np.random.default_rng(0).poisson(1, 200).astype(float)
    values[[0, 100]] = 1, np.nan

    found = read(without_zeros(values)).series

    assert found.index[found.isna()].tolist() == [DAYS[100]]


@pytest.mark.parametrize(("lacking", "is_known"), [("Rare", True), ("Common", False)])
def test_a_total_survives_a_tiny_make_without_a_row(read, lacking, is_known):
    months = pd.date_range("2020", periods=24, freq="MS", name="month")
    makes = pd.DataFrame({"Common": 900, "Usual": 700, "Rare": 4}, months).add(months.month, axis=0)
    rows = makes.rename_axis(columns="make").stack().rename("sold").drop((months[5], lacking))

    total = read(rows.to_csv(), aggregate="sum").series

    assert total.notna().all() == is_known
    assert total.dropna().equals(rows.groupby("month").sum().astype(float)[total.dropna().index])


def test_a_month_whose_last_order_is_on_friday_the_29th_is_whole(shared):
    path = shared / "failing-inputs" / "orders-to-march.csv"

    found = read_series(path, value="Amount", aggregate="sum", frequency="monthly").series

    assert found.index[-1] == pd.Timestamp("2024-03")
    assert round(found.iloc[-1]) == 39_101  # the sum of March's rows


@pytest.mark.parametrize(("end", "last"), [("2024-03-29", 3), ("2024-03-26", 2)])
def test_weekdays_without_orders_are_not_missing_from_a_month(end, last):
    days = pd.bdate_range("2023-01-02", end).repeat(30)
    times = days + pd.to_timedelta(np.random.default_rng(0).uniform(9, 17, len(days)), "h")
    orders = pd.DataFrame({"time": times, "shop": "A", "amount": np.arange(len(days)) % 7 + 0.5})

    found = read_panel(orders, ReadChoices(aggregate="sum", frequency="monthly"), by="shop")

    assert found.table.time.iloc[-1].month == last


def test_a_rate_that_stops_is_not_forecast_as_zero():
    months, rng = (
        pd.date_range("2020", periods=48, freq="MS", name="month"),
        np.random.default_rng(0),
    )
    rates = pd.DataFrame(
        1.1 + rng.normal(0, 0.005, (48, 3)).cumsum(axis=0), months, ["A", "B", "C"]
    )
    rates.loc[months[-8] :, "C"] = np.nan

    found = forecast_many(rates, 3).query("series == 'C'")

    assert found.forecast.tolist() == pytest.approx([rates.C.iloc[-9]] * 3, rel=0.1)
