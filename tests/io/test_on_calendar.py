import pandas as pd
import pytest

from lagwise.core.frequency import UNDATED, frequency_named
from lagwise.core.indexed import on_calendar
from lagwise.core.series import future_index, regular
from lagwise.core.times import extended
from lagwise.errors import DataError, LimitError, RegressorError


def series(index):
    return pd.Series(range(len(index)), index, dtype=float)


def test_a_regular_series_is_returned_as_it_is():
    monthly = series(pd.date_range("2020-01", periods=6, freq="MS"))

    assert on_calendar(monthly)[0] is monthly


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
@pytest.mark.parametrize("step", ["5min", "h", "D", "B", "W-WED", "MS", "QS", "YS"])
def test_shuffled_dates_with_gaps_are_put_in_order(step, zone):
    full = series(pd.date_range("2020-03-28", periods=30, freq=step, tz=zone))
    regular, _ = on_calendar(full.drop(full.index[[4, 9]]).sample(frac=1, random_state=1))

    assert regular.index.equals(full.index)
    assert regular.index.freq is not None
    assert regular.equals(full.mask(full.isin([4, 9])))


@pytest.mark.parametrize(
    "index",
    [pd.period_range("2020Q1", periods=6, freq="Q"), pd.date_range("2020", periods=6, freq="QE")],
)
def test_periods_are_stamped_on_their_first_day(index):
    regular, frequency = on_calendar(series(index))

    assert (regular.index[0], frequency.name) == (pd.Timestamp("2020-01-01"), "quarterly")


def test_any_other_index_is_evenly_spaced():
    plain = series([5, 3, 9])
    assert on_calendar(plain)[1] is UNDATED

    plain.attrs["frequency"] = "monthly"
    assert on_calendar(plain)[1].period == 12


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["2020-01-01", "2020-01-01", "2020-01-02"], "more than once"),
        (["2020-01-01", None], "missing date"),
        (["2020-01-01", "2020-01-04", "2020-01-15", "2020-03-07", "2020-03-09"], "not evenly"),
    ],
)
def test_dates_that_give_no_calendar(dates, cause):
    with pytest.raises(DataError, match=cause):
        on_calendar(series(pd.to_datetime(dates)))


def test_a_calendar_past_the_limit():
    hours = pd.date_range("2020-01-01", periods=9, freq="h").insert(9, pd.Timestamp("2200-01-01"))
    with pytest.raises(LimitError):
        on_calendar(series(hours))


def test_any_even_spacing_has_a_name_and_a_season():
    assert [frequency_named(n).period for n in ("5min", "1min", "2-weekly", "5-yearly")] == [
        288,
        60,
        26,
        1,
    ]


MONTHS = pd.date_range("2019-01", periods=30, freq="MS")
SPELLINGS = {
    "dates": MONTHS.date,
    "datetimes": pd.Index(MONTHS.to_pydatetime(), dtype=object),
    "ISO days": MONTHS.strftime("%Y-%m-%d"),
    "ISO months": MONTHS.strftime("%Y-%m"),
    "day first": MONTHS.strftime("%d/%m/%Y"),
    "month first": MONTHS.strftime("%m/%d/%Y"),
    "month names": MONTHS.strftime("%b %Y"),
    "categories": pd.CategoricalIndex(MONTHS.strftime("%Y-%m")),
    "whole numbers": MONTHS.year * 100 + MONTHS.month,
    "nanoseconds": MONTHS.as_unit("ns"),
}


@pytest.mark.parametrize("labels", SPELLINGS.values(), ids=SPELLINGS)
def test_any_index_of_dates_given_newest_first_is_put_in_order(labels):
    found, frequency = on_calendar(series(labels)[::-1])

    assert found.equals(series(MONTHS))
    assert frequency.name == "monthly"


def test_years_are_put_in_order_with_their_gaps_but_row_numbers_are_not():
    years = series(range(1990, 2020))
    found, _ = on_calendar(years.drop(2000)[::-1])

    assert found.equals(years.mask(years.index == 2000))
    assert future_index(found.index, 2).tolist() == [2020, 2021]
    assert on_calendar(series(range(30))[::-1])[0].iloc[0] == 29
    assert on_calendar(series(["lot 1001", "lot 1002"]))[1] is UNDATED


def test_regressors_by_position_are_refused_once_the_years_are_reversed():
    with pytest.raises(RegressorError, match="out of order"):
        regular(series(range(1990, 2020))[::-1], regressors=list(range(30)))


@pytest.mark.parametrize("step", ["SMS", "SMS-16", "SME"])
def test_half_months(step, read):
    index = pd.date_range("2020-01-01", periods=52, freq=step)
    given = series(index[:50]).drop(index[7])
    for found in (on_calendar(given)[0], read(given.rename("pay").to_csv()).series):
        assert found.index.equals(index[:50])
        assert future_index(found.index, 2).equals(index[50:])
    assert on_calendar(series(index))[1].period == 24


def test_pd_na_among_objects_is_a_gap():
    assert regular(pd.Series([1, pd.NA, 3.5, None], dtype=object))[0].count() == 2


# The tz database: clocks went from 00:00 to 01:00 on these days, and back in Havana.
@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("Africa/Cairo", "2024-04-26"),
        ("America/Santiago", "2024-09-08"),
        ("America/Havana", "2024-11-03"),
    ],
)
def test_the_future_crosses_a_clock_change_at_midnight(zone, change):
    days = pd.date_range(pd.Timestamp(change) - pd.Timedelta(days=20), periods=30)
    past = pd.date_range(days[0], periods=15, tz=zone)
    future = future_index(past, 15)

    assert future.date.tolist() == days[15:].date.tolist()
    assert str(future.tz) == zone
    assert extended(past, after=15).equals(past.append(future))


def test_years_go_on_until_9999():
    years = pd.date_range("2000", periods=20, freq="YS", unit="ns")

    assert future_index(years, 1_000)[-1].year == 3019
    with pytest.raises(LimitError, match="past the year 9999"):
        future_index(years, 10_000)
