import numpy as np
import pandas as pd
import pytest

from lagwise.core.frequency import FREQUENCIES
from lagwise.core.transform import Transform
from lagwise.effects import suggest_calendar
from lagwise.regressors import Calendar, Effects
from lagwise.regressors.calendar.columns import calendar_options
from lagwise.regressors.calendar.holidays import countries
from lagwise.regressors.columns import design
from lagwise.sarima.spec import Preprocessing
from tests.simulate import arma, monthly, seasonal_sales

MONTHLY, DAILY = FREQUENCIES["monthly"], FREQUENCIES["daily"]
AIRLINE = Preprocessing(Transform(0.0), 1, 1, 12)


def columns(calendar, name, freq, start="2019-01-01", end="2022-12-31", horizon=0):
    series = pd.Series(0.0, pd.date_range(start, end, freq=freq))
    return design(Effects(calendar=calendar), series, FREQUENCIES[name], pd.DataFrame(), horizon)


def marked(column):
    return [f"{time:%Y-%m-%d}" for time in column.index[column == 1]]


def test_options_follow_the_frequency():
    of_months = ("easter", "month_length", "trading_days", "country")
    assert calendar_options(FREQUENCIES["quarterly"]) == of_months
    for name in ("15min", "daily", "business-daily", "weekly"):
        assert calendar_options(FREQUENCIES[name]) == ("country",)
    assert calendar_options(FREQUENCIES["yearly"]) == calendar_options(FREQUENCIES["none"]) == ()
    assert columns(Calendar("US", easter=True), "yearly", "YS").shape[1] == 0


def test_countries_have_english_names():
    assert countries()["DE"] == "Germany"


def test_named_holidays_and_the_days_beside_them():
    # Thanksgiving is the fourth Thursday of November; 4 July 2020 was a Saturday.
    table = columns(Calendar("US"), "daily", "D", end="2023-12-31", horizon=365)
    assert marked(table["holiday: Thanksgiving Day"])[:3] == [
        "2019-11-28",
        "2020-11-26",
        "2021-11-25",
    ]
    assert "2020-07-03" in marked(table["holiday: other holidays"])
    assert "2020-11-27" in marked(table["holiday: the day after a holiday"])


def test_holidays_seen_once_are_pooled_so_that_unseen_ones_get_an_effect():
    table = columns(Calendar("US"), "daily", "D", end="2019-10-31", horizon=61)
    assert "holiday: Independence Day" not in table
    assert {"2019-07-04", "2019-12-25"} <= set(marked(table["holiday: other holidays"]))


def test_a_holiday_covers_all_hours_of_its_day():
    christmas = columns(Calendar("DE"), "hourly", "h", end="2024-01-01")["holiday: Christmas Day"]
    assert marked(christmas)[:48] == ["2019-12-25"] * 24 + ["2020-12-25"] * 24


@pytest.mark.parametrize(
    ("freq", "week"), [("W-MON", "2019-11-25"), ("W-FRI", "2019-11-29"), ("W-SUN", "2019-11-24")]
)
def test_holiday_weeks(freq, week):
    table = columns(Calendar("US"), "weekly", freq)
    assert marked(table["holiday: Thanksgiving Day"])[0] == week
    assert table["holiday: the week before a holiday"].shift(1)[week] == 1


@pytest.mark.parametrize("country", ["SE", "IN", "CN", "SA", "JP", "GB"])
def test_the_number_of_columns_stays_moderate(country):
    table = columns(Calendar(country), "daily", "D", start="1995-01-01")
    assert 5 < table.shape[1] <= 20
    assert table.mean().max() < 0.1


def test_easter_is_shared_between_march_and_april():
    # Easter Sunday: 21 April 2019, 4 April 2021 (4 of the 7 days before are in March),
    # 27 March 2016.
    easter = columns(Calendar(easter=True), "monthly", "MS", start="2016-01-01").iloc[:, 0]
    assert easter["2021-03-01"] - easter["2019-03-01"] == pytest.approx(4 / 7)
    assert easter["2016-04-01"] - easter["2019-04-01"] == pytest.approx(-1)
    assert easter["2021"].sum() == pytest.approx(0)


def test_month_length_and_trading_days():
    both = Calendar(month_length=True, trading_days=True)
    months, quarters = columns(both, "monthly", "MS"), columns(both, "quarterly", "QS")
    # February 2020 had 29 days, 20 of them weekdays; its quarter had 91 and 65.
    assert months.loc["2020-02-01"].tolist() == pytest.approx([29 - 30.4375, 20 - 29 * 5 / 7])
    assert quarters.loc["2020-01-01"].tolist() == pytest.approx([91 - 91.3125, 0])


def test_a_planted_trading_day_effect_is_suggested_once():
    sales = seasonal_sales()
    weekdays = [len(pd.bdate_range(day, day + pd.offsets.MonthEnd())) for day in sales.index]
    sales *= 1.03 ** (weekdays - 5 / 7 * sales.index.days_in_month.to_numpy())
    first = suggest_calendar(sales, MONTHLY, AIRLINE)[0]
    assert (first.field, first.value) == ("trading_days", True)

    chosen = design(
        Effects(calendar=Calendar(trading_days=True)), sales, MONTHLY, pd.DataFrame(), 12
    )
    again = suggest_calendar(sales, MONTHLY, AIRLINE, chosen)
    assert "trading_days" not in [suggestion.field for suggestion in again]


def test_holidays_are_suggested_only_where_they_matter():
    index = pd.date_range("2019-01-01", "2021-12-31")
    plain = pd.Series(arma(0, len(index), [0.5]), index)
    closed = plain - 8 * ((index.month == 12) & (index.day == 25))
    assert suggest_calendar(plain, DAILY, Preprocessing(), None, "US") == []
    assert suggest_calendar(closed, DAILY, Preprocessing(), None, None) == []
    (found,) = suggest_calendar(closed, DAILY, Preprocessing(), None, "US")
    assert (found.field, found.value) == ("country", "US")


def test_series_without_calendar_effects_rarely_get_a_suggestion():
    series = (monthly(np.cumsum(arma(seed, 120, ma=[-0.4]))) for seed in range(20))
    assert sum(bool(suggest_calendar(each, MONTHLY, Preprocessing(d=1))) for each in series) <= 2
