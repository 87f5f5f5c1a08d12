"""Dates are from the governments' published calendars."""

import holidays
import numpy as np
import pandas as pd
import pytest

from lagwise import auto_forecast
from lagwise.regressors.calendar.holidays import Place, feast_dates, holidays_of
from lagwise.regressors.structure import fit_structure
from tests.simulate import arma, shop, timed


@pytest.mark.parametrize(
    ("country", "day"),
    [
        ("GB", "2023-04-10"),  # Easter Monday
        ("CA", "2023-10-09"),  # Thanksgiving
        ("CH", "2023-04-07"),  # Good Friday
        ("ES", "2005-03-25"),  # Good Friday, before the package's first year
        ("ES", "2005-12-06"),  # Constitution Day
        ("SE", "2023-06-23"),  # Midsummer Eve, which no law gives
    ],
)
def test_a_country_has_the_holidays_that_most_of_it_keeps(country, day):
    assert np.datetime64(day) in holidays_of(Place(country), 2005, 2023).days_off


@pytest.mark.parametrize(
    ("feast", "day"),
    [
        ("Easter", "2024-03-31"),
        ("Orthodox Easter", "2024-05-05"),
        ("Lunar New Year", "2024-02-10"),
        ("Eid al-Fitr", "2024-04-10"),
        ("Diwali", "2024-10-31"),
    ],
)
def test_feasts_have_their_dates(feast, day):
    assert feast_dates(feast, 2024, 2024).tolist() == [pd.Timestamp(day).date()]


def office(country, subdivision=None, n=800):
    """Busy on working days, and as quiet on a holiday as on a Sunday."""
    days = pd.date_range("2021-01-04", periods=n)
    calendar = holidays.country_holidays(country, subdiv=subdivision)
    is_off = (days.day_of_week >= 5) | np.array([day in calendar for day in days])
    truth = pd.Series(np.where(is_off, 400.0, 1000.0), days)
    return truth * np.exp(0.04 * arma(0, n)), truth


@pytest.mark.parametrize("place", [("US",), ("FR",), ("JP",), ("DE", "BY")], ids=str)
def test_the_calendar_is_found_from_the_series(place):
    found = fit_structure(timed(office(*place)[0])).terms.place

    # Some territories and cities keep the very same days.
    ours, theirs = (holidays_of(each, 2021, 2022).days_off for each in (found, Place(*place)))
    assert found.country == place[0]
    assert len(np.setxor1d(ours, theirs)) <= 2


@pytest.mark.parametrize("seed", range(4))
def test_noise_and_christmas_alone_show_no_country(seed):
    sales = shop(1100, seed)[0]
    sales[sales.index.strftime("%m%d").isin(["1225", "1226", "0101"])] *= 0.3
    sales.iloc[np.random.default_rng(seed).choice(1100, 15)] *= 0.5

    assert fit_structure(timed(sales)).terms.place is None


@pytest.mark.parametrize(("country", "at_most"), [("FR", 0.1), (None, 0.1), (False, np.inf)])
def test_coming_holidays_are_forecast_unless_switched_off(country, at_most):
    sales, truth = office("FR", n=880)  # to June 2023, past Easter Monday and Ascension

    found = auto_forecast(sales[:820], 60, country=country)
    worst = np.abs(found["forecast"] / truth[820:] - 1).max()

    assert worst < at_most
    assert (worst > 1) == (country is False)
    assert any("France" in note for note in found.attrs["notes"]) == (country is not False)


def test_a_holiday_has_its_own_shape_over_the_hours():
    days = office("FR", n=500)[1]
    hours = pd.date_range(days.index[0], periods=24 * 500, freq="h")
    peak = np.where(np.repeat(days, 24) > 500, 8, 15)
    truth = pd.Series(100 + 200 * np.exp(-((hours.hour - peak) ** 2) / 6), hours)
    sales = (truth * np.exp(0.05 * arma(0, len(hours))))[:"2022-04-17"]

    easter_monday = auto_forecast(sales, 24)["forecast"]

    assert easter_monday.tolist() == pytest.approx(truth["2022-04-18"].tolist(), rel=0.1)


@pytest.mark.parametrize(
    ("country", "name", "day"),
    [
        ("BR", "Carnival", "2024-02-13"),  # customary
        ("IN", "Holi", "1998-03-13"),  # before the package's lunar tables
        ("IN", "Eid al-Fitr", "1998-01-30"),
        ("LK", "Good Friday", "2029-03-30"),  # after its last year
        ("US", "Thanksgiving Day", "2105-11-26"),
    ],
)
def test_holidays_that_the_packages_default_list_lacks(country, name, day):
    year = int(day[:4])

    assert np.datetime64(day) in holidays_of(Place(country), year, year).named[name]


def test_china_works_some_sundays():
    days = np.array(["2023-10-08", "2023-10-15", "2023-10-16"], "datetime64[D]")

    working = holidays_of(Place("CN"), 2023, 2023).is_working_weekday(days)

    assert working.tolist() == [True, False, True]
