import pandas as pd
import pytest
from babel.dates import get_day_names, get_month_names

from lagwise.errors import ReadError
from lagwise.io import AmbiguousError, words
from lagwise.io.words import words_of


def table(times, header="when"):
    rows = (f"{time};{10 + n * n % 7}.5" for n, time in enumerate(times))
    return "\n".join([f"{header};value", *rows])


def dates(start, frequency, layout, periods=40):
    return pd.date_range(start, periods=periods, freq=frequency).strftime(layout)


@pytest.mark.parametrize(
    ("cells", "first", "frequency"),
    [
        ("2020M11|2020M12|2021M01", "2020-11", "monthly"),
        ("Nov-98|Dec-98|Jan-99", "1998-11", "monthly"),
        ("3-Nov|3-Dec|4-Jan|4-Feb", "2003-11", "monthly"),
        ("Februar 2020|Mrz 2020|Apr. 2020", "2020-02", "monthly"),
        ("1er janvier 2020|1er févr. 2020|1er mars 2020", "2020-01", "monthly"),
        ("enero de 2020|febrero de 2020|marzo de 2020", "2020-01", "monthly"),
        ("styczeń 2020|luty 2020|marzec 2020", "2020-01", "monthly"),
        ("1 января 2020 г.|1 февраля 2020 г.|1 марта 2020 г.", "2020-01", "monthly"),
        ("2020-01-31|2020-02-29|2020-03-31", "2020-01", "monthly"),
        ("2020-01|2020-02-01|March 2020|2020-04", "2020-01", "monthly"),
        ("202011|202012|202101|202102", "2020-11", "monthly"),
        ("11.2020|12.2020|01.2021|02.2021", "2020-11", "monthly"),
        ("2020.09|2020.1|2020.11|2020.12", "2020-09", "monthly"),
        ("2020|2020.083|2020.167|2020.25", "2020-01", "monthly"),
        ("2020|2020.25|2020.5|2020.75", "2020-01", "quarterly"),
        ("2020-Q3|2020-Q4|2021-Q1", "2020-07", "quarterly"),
        ("3Q20|4Q20|1Q21", "2020-07", "quarterly"),
        ("3. Quartal 2020|4. Quartal 2020|1. Quartal 2021", "2020-07", "quarterly"),
        ("2020 III|2020 IV|2021 I", "2020-07", "quarterly"),
        ("2020:3|2020:4|2021:1|2021:2", "2020-07", "quarterly"),
        ("Jul-Sep 2020|Oct-Dec 2020|Jan-Mar 2021", "2020-07", "quarterly"),
        ("2020 H2|2021 H1|2021 H2", "2020-07", "half-yearly"),
        ("2020-W52|2020-W53|2021-W01", "2020-12-21", "weekly"),
        ("KW 52/2020|KW 53/2020|KW 1/2021", "2020-12-21", "weekly"),
        ("2020-52|2020-53|2021-01", "2020-12-21", "weekly"),
        ("2020-01-05 - 2020-01-11|2020-01-12 - 2020-01-18", "2020-01-05", "weekly"),
        ("1998|1999|2000|2001", "1998", "yearly"),
        ("2009/10|2010/11|2011/12", "2009", "yearly"),
        ("FY2009|FY2010|FY2011", "2009", "yearly"),
        ("1990|1995|2000|2005", "1990", "5-yearly"),
        ("20200130|20200131|20200201|20200202", "2020-01-30", "daily"),
        ("43831|43832|43833|43834", "2020-01-01", "daily"),
        ("1577836800|1577840400|1577844000|1577847600", "2020-01-01", "hourly"),
        ("Mon, Jan 6th 2020|Tue, Jan 7th 2020|Wed, Jan 8th 2020", "2020-01-06", "daily"),
        ("1/13/2020 11:00 AM|1/13/2020 12:00 PM|1/13/2020 1:00 PM", "2020-01-13 11:00", "hourly"),
        ("2020-01-01 23:00|2020-01-01 24:00|2020-01-02 01:00", "2020-01-01 23:00", "hourly"),
        ("2020-01-01 00:00-00:15|2020-01-01 00:15-00:30", "2020-01-01", "15min"),
        (
            "13.01.2020 00:00 - 13.01.2020 00:30|13.01.2020 00:30 - 13.01.2020 01:00",
            "2020-01-13",
            "30min",
        ),
        ("2020-01-01T00:00:01Z|2020-01-01T00:04:59Z|2020-01-01T00:10:00Z", "2020-01-01", "5min"),
        (
            "2020-03-28T00:00+01:00|2020-03-29T00:00+01:00|2020-03-30T00:00+02:00",
            "2020-03-28",
            "daily",
        ),
    ],
)
def test_ways_to_write_a_time(read, cells, first, frequency):
    reading = read(table(cells.split("|")))

    assert reading.frequency == frequency
    assert reading.series.index[0] == pd.Timestamp(first)
    assert reading.series.count() == len(reading.series) == cells.count("|") + 1


@pytest.mark.parametrize(
    ("header", "step", "layout"),
    [
        ("Year;Month", "MS", "%Y;%m"),
        ("Mois;Année", "MS", "%m;%Y"),
        (";", "MS", "%Y;%B"),
        ("Year;Period", "MS", "%Y;M%m"),
        ("Year;Week", "W-MON", "%G;%V"),
        ("Jahr;Monat;Tag", "D", "%Y;%m;%d"),
        ("YEAR;DOY", "D", "%Y;%j"),
        ("year;month;day;hour", "h", "%Y;%m;%d;%H"),
        ("Date;Time", "30min", "%d/%m/%Y;%H:%M"),
        ("Date;Time", "h", "%Y-%m-%d;%H%M"),
        ("Date;Time", "h", "%Y-%m-%d;%H.%M.%S"),
        ("Month;Date", "D", "%Y-%m;%Y-%m-%d"),
    ],
)
def test_time_split_over_columns(read, header, step, layout):
    expected = pd.date_range("2020-12-21", periods=60, freq=step)

    assert read(table(expected.strftime(layout), header)).series.index.equals(expected)


def test_a_year_written_only_in_its_first_row(read):
    reading = read(table(["2020;Q3", ";Q4", "2021;Q1", ";Q2", ";Q3"], "Year;Quarter"))

    assert reading.series.index.equals(pd.date_range("2020-07", periods=5, freq="QS"))


def test_hours_that_run_from_1_to_24(read):
    cells = [f"2020-01-0{day};{hour}" for day in (1, 2) for hour in range(1, 25)]
    index = read(table(cells, "Date;Hour")).series.index

    assert index.equals(pd.date_range("2020-01-01", periods=48, freq="h"))


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y-%m-%d"])
def test_spacing_settles_the_date_order(read, layout):
    reading = read(table(dates("2001-01", "MS", layout)))

    assert reading.series.index.equals(pd.date_range("2001-01", periods=40, freq="MS"))


def test_hours_show_that_the_days_follow_each_other(read):
    assert read(table(dates("2020-01-01", "h", "%d.%m.%Y %H:%M", 72))).series.index[-1].day == 3


def test_a_date_order_that_nothing_settles_is_asked(read):
    text = table(dates("2020-01", "MS", "%d/%m/%Y", periods=12))
    with pytest.raises(AmbiguousError, match=r"day-first.*month-first") as asked:
        read(text)

    frequencies = [read(text, **o.choices.to_json()).frequency for o in asked.value.options]
    assert frequencies == ["monthly", "daily"]


def test_mixed_date_orders_are_refused(read):
    cells = [*dates("2020-01-01", "D", "%d/%m/%Y", 60), *dates("2020-03-13", "D", "%m/%d/%Y", 9)]
    with pytest.raises(ReadError, match=r"mix two orders.*row 62"):
        read(table(cells))


def test_the_century_can_be_changed(read):
    text = table(dates("2010-01", "MS", "%b-%y"))

    assert read(text).series.index[0].year == 2010
    assert read(text, century=1900).series.index[0].year == 1910


@pytest.mark.parametrize(
    ("cells", "frequency"),
    [
        ([f"{year}-{month:02}" for year in (1, 2) for month in range(1, 13)], "monthly"),
        (dates("2021-05", "MS", "%B"), "monthly"),
        (dates("2021-01-01", "D", "%d-%b", 400), "daily"),
    ],
)
def test_without_years_the_periods_are_numbered(read, cells, frequency):
    reading = read(table(cells))

    assert reading.frequency == frequency
    assert reading.series.index.equals(pd.RangeIndex(len(cells)))


def test_stacked_years_and_months_are_asked_about(read):
    text = table(["2018", "2019", "2020", *dates("2018-01", "MS", "%Y %b", 36)])
    with pytest.raises(AmbiguousError, match="monthly and yearly"):
        read(text)

    assert len(read(text, frequency="yearly").series) == 3
    assert len(read(text, frequency="monthly").series) == 36


def test_an_unreadable_date_is_listed_by_row(read):
    cells = list(dates("2021-02-01", "D", "%Y-%m-%d"))
    cells[5] = "2021-02-30"
    reading = read(table(cells))

    assert reading.series.isna().sum() == 1
    assert 'row 7 ("2021-02-30")' in " ".join(reading.notes)


def test_dates_in_an_unknown_form_do_not_pass_for_no_dates(read):
    text = table(["Nisan 5780", "Iyar 5780", "Sivan 5780"])
    with pytest.raises(AmbiguousError, match="looks like the time"):
        read(text)

    assert read(text, no_dates=True).frequency == "none"


def test_the_time_column_can_be_changed(read):
    text = table(dates("2020-01", "MS", "%Y-%m-%d;2021-%m-%d", 6), "ordered;shipped")

    assert read(text).series.index[0].year == 2020
    assert read(text, time="shipped").series.index[0].year == 2021


def test_changing_offsets_give_consecutive_hours(read):
    instants = pd.date_range("2023-10-28", periods=72, freq="h", tz="Europe/Paris")
    index = read(table(time.isoformat() for time in instants)).series.index

    assert index.tolist() == instants.tolist()
    assert index[-1].isoformat() == "2023-10-30T22:00:00+01:00"


def test_only_the_daylight_saving_hour_is_averaged_unasked(read):
    def hours(day):
        return "when,value\n" + "".join(f"{day} 0{h}:00,{v}\n" for h, v in ("11", "22", "24", "35"))

    assert read(hours("2023-10-29")).series.tolist() == [1, 3, 5]
    with pytest.raises(AmbiguousError, match="2 in row 3, 4 in row 4"):
        read(hours("2023-10-28"))


@pytest.mark.parametrize(
    "cells",
    [
        "H31.4.29|H31.4.30|R1-5-1",
        "29/04/2562|30/04/2562|01/05/2562",
        "平成31年4月29日|平成31年4月30日|令和元年5月1日",
    ],
)
def test_era_years(read, cells):
    # Reiwa began on 1 May 2019, the 31st year of Heisei and 2562 of the Buddhist era.
    assert read(table(cells.split("|"))).series.index.equals(pd.date_range("2019-04-29", periods=3))


def test_the_stored_names_are_babels():
    """Where two languages share a name, the earlier one decides."""

    def names(lookup):
        return {
            max(words_of(name), key=len, default=""): number
            for locale in reversed(words.NAMES["locales"].split())
            for context in ("format", "stand-alone")
            for width in ("wide", "abbreviated")
            for number, name in lookup(width, context, locale).items()
        }

    # Each release of Babel respells a few.
    assert len(names(get_month_names).items() ^ words.MONTHS.items()) < 10
    assert len(names(get_day_names).keys() ^ words.WEEKDAYS) < 10
