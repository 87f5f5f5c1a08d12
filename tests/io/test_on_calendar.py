import pandas as pd
import pytest

from lagwise.core.frequency import UNDATED, frequency_named
from lagwise.core.indexed import on_calendar
from lagwise.errors import DataError, LimitError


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
