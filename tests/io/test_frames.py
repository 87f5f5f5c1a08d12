"""DataFrames, time zones and fiscal months. Expected times are pandas' own."""

import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast, forecast_many
from lagwise.io import AmbiguousError, ReadChoices, read_panel, read_series
from lagwise.io.series import long_frame


def stores(times):
    index = pd.MultiIndex.from_product([["A", "B"], times], names=["store", "when"])
    return pd.Series(np.arange(len(index)) % 24 + 10.5, index, name="sales").reset_index()


@pytest.mark.parametrize("end", ["2024-03-30 20:00", "2024-04-03", "2024-10-26 20:00"])
def test_hours_are_forecast_in_their_zone_across_a_clock_change(end):
    table = stores(pd.date_range(end=end, periods=240, freq="h", tz="Europe/Berlin"))
    alone = auto_forecast(table[table.store == "A"].set_index("when").sales, 12)

    found = forecast_many(table, 12).query("store == 'A'")

    assert pd.DatetimeIndex(found.time).equals(alone.index)
    assert found.forecast.tolist() == pytest.approx(alone.forecast.tolist(), rel=0.01)


def test_changing_offsets_in_a_file_give_their_zone(read):
    hours = pd.date_range("2024-03-05", "2024-03-15", freq="h", tz="America/New_York")

    found = read(pd.Series(hours.hour + 0.5, hours, name="load").to_csv()).series

    assert found.index.equals(hours)


def test_an_offset_west_of_greenwich_needs_no_seconds_before_it(read):
    hours = pd.date_range("2024-11-01", "2024-11-05", freq="h", tz="America/New_York")
    rows = (f"{time.isoformat(timespec='minutes')},{n}.5\n" for n, time in enumerate(hours))

    found = read("time,load\n" + "".join(rows)).series

    assert found.index.equals(hours)
    assert found.tolist() == (np.arange(len(hours)) + 0.5).tolist()


@pytest.mark.parametrize(
    ("zone", "step"),
    [("Europe/Berlin", "MS"), ("Europe/Berlin", "D"), ("Europe/London", "D"), ("Asia/Tokyo", "QS")],
)
def test_local_dates_stored_in_utc_keep_their_day(read, zone, step):
    dates = pd.date_range("2020-03-01", periods=48, freq=step, tz=zone, name="when")
    series = pd.Series(np.arange(48) % 5 + 10.5, dates.tz_convert("UTC"), name="sales")
    following = pd.date_range(dates[-1], periods=2, freq=step)[1]

    assert read(series.to_csv()).series.index.equals(dates.tz_localize(None))
    assert auto_forecast(series, 1).index[0] == following


def test_a_market_that_closes_late_in_the_utc_day_keeps_its_day(read):
    closes = pd.date_range("2024-01-02 16:00", periods=150, freq="B", tz="America/New_York")

    found = read(pd.Series(np.arange(150) + 0.5, closes.tz_convert("UTC"), name="x").to_csv())

    assert found.series.index.equals(closes.tz_localize(None).normalize())


def test_445_periods_are_the_months_that_they_mostly_cover(shared):
    path = shared / "more-series" / "fiscal-445.csv"

    found = read_series(path)

    assert found.series.tolist() == pd.read_csv(path).value.tolist()
    assert found.series.index.equals(pd.date_range("2020-01", "2024-12", freq="MS"))


@pytest.mark.parametrize("weeks", [(4, 4, 5), (4, 5, 4), (5, 4, 4)])
@pytest.mark.parametrize("start", ["2019-02-03", "2019-02-18"])
def test_fiscal_periods_dated_by_their_start(read, weeks, start):
    lengths = [0, *weeks * 8, 6 if weeks[0] == 5 else 5, *(weeks * 4)[1:]]  # with a 53rd week
    starts = pd.Timestamp(start) + pd.to_timedelta(np.cumsum(lengths) * 7, "D")

    found = read(pd.Series(np.arange(37) + 0.5, starts, name="sales").to_csv())

    assert (found.frequency, found.series.tolist()) == ("monthly", (np.arange(37) + 0.5).tolist())


@pytest.mark.parametrize("spelling", ["{}", "P{}", "P{:02}"])
def test_twelve_periods_of_a_year_are_months_unless_they_are_products(read, spelling):
    rows = "".join(f"{2021 + n // 12},{spelling.format(n % 12 + 1)},{n}.5\n" for n in range(36))

    found = read(f"Fiscal Year,Period,Sales\n{rows}").series

    assert found.index.equals(pd.date_range("2021-01", "2023-12", freq="MS"))
    assert found.tolist() == (np.arange(36) + 0.5).tolist()
    with pytest.raises(AmbiguousError):
        read(f"Fiscal Year,Product,Sales\n{rows}")


@pytest.mark.parametrize("seed", range(8))
def test_a_long_frame_is_read_as_a_short_one_is(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    days = pd.date_range("2023-01-01", periods=90)
    index = pd.MultiIndex.from_product(
        [["N", "S"], [11, 12, 13], days], names=["area", "sku", "day"]
    )
    table = pd.DataFrame({"units": rng.poisson(1 if seed % 2 else 50, len(index))}, index)
    table = table.assign(price=rng.uniform(1, 2, len(index)), promo=rng.random(len(index)) < 0.1)
    table = (
        table.reset_index().assign(size=lambda t: t.sku * 1.5).sample(frac=0.9, random_state=seed)
    )
    table = table[table.units > 0].assign(units=lambda t: t.units.where(t.day < days[-3]))
    table = table.assign(day=table.day.astype(str)) if seed % 4 < 2 else table
    arguments = (table, ReadChoices(value="units"), ["area", "sku"])
    short = read_panel(*arguments)

    monkeypatch.setattr(long_frame, "SAMPLED_ROWS", 100)
    monkeypatch.setattr("lagwise.io.panel.stack_series", None)
    long = read_panel(*arguments)

    pd.testing.assert_frame_equal(long.table, short.table)
    assert (long.keys, long.frequency, long.is_ledger) == (short.keys, "daily", bool(seed % 2))


@pytest.mark.parametrize("step", ["h", "15min"])
def test_the_hour_that_autumn_repeats_is_no_second_series(read, step):
    times = pd.date_range("2024-10-27", periods=30, freq=step, tz="Europe/Berlin", name="time")
    table = pd.DataFrame({"load": np.arange(30) + 0.5, "price": np.arange(30) % 3 + 2}, times)

    assert read(table.to_csv(), value="load").series.equals(table["load"])
