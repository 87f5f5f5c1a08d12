import numpy as np
import pandas as pd
import pytest

from lagwise.errors import ReadError
from lagwise.io import AmbiguousError

LONG = "store,kind,month,sales\n" + "".join(
    f"{store},{kind},2020-0{month},{100 * store + 10 * k + month}\n"
    for store in (1, 2)
    for k, kind in enumerate(("food", "toys"))
    for month in (1, 2, 3)
)
LEDGER = (
    "date,amount\n2020-01-03,5\n2020-01-03,5\n2020-01-20,1\n2020-03-02,4\n2020-03-29,2\n"
    "2020-04-11,3\n2020-04-28,7\n"
)


def ones(index):
    return pd.Series(1, index, name="value").to_csv()


def test_a_long_table_is_narrowed_down_by_answering(read):
    choices = {}
    for count in (4, 2):
        with pytest.raises(AmbiguousError, match=f"stacks {count} series") as asked:
            read(LONG, **choices)
        choices = asked.value.options[1].choices.to_json()

    assert read(LONG, **choices).series.tolist() == [211, 212, 213]


def test_the_series_of_a_long_table_can_be_totalled(read):
    assert read(LONG, where={"kind": "Food"}, aggregate="sum").series.tolist() == [302, 304, 306]


def test_a_filter_that_matches_nothing_names_what_there_is(read):
    with pytest.raises(ReadError, match='Use one of "food", "toys"') as refused:
        read(LONG, where={"kind": "tools"})

    assert "kind" in [decision.column for decision in refused.value.decisions]


def test_several_numeric_columns_are_asked_about(read):
    with pytest.raises(AmbiguousError, match='value="a", value="b"'):
        read("month,a,b\n2020-01,1,5\n2020-02,2,3\n")


def test_transactions_are_asked_about(read):
    with pytest.raises(AmbiguousError, match='aggregate="sum" with frequency="monthly"'):
        read(LEDGER)


def test_a_period_without_transactions_totals_zero_but_has_no_average(read):
    assert read(LEDGER, aggregate="sum", frequency="monthly").series.tolist() == [11, 0, 6, 10]
    assert np.isnan(read(LEDGER, aggregate="mean", frequency="monthly").series.iloc[1])


def test_part_filled_periods_are_left_out_unless_kept(read):
    text = ones(pd.date_range("2021-01-15", "2021-04-29"))
    reading = read(text, aggregate="sum", frequency="monthly")
    kept = read(text, aggregate="sum", frequency="monthly", keep_partial=True)

    assert reading.series.tolist() == [28, 31]
    assert sum("part-filled" in note for note in reading.notes) == 2
    assert kept.series.tolist() == [17, 28, 31, 29]


@pytest.mark.parametrize(
    ("index", "frequency", "periods"),
    [
        (pd.date_range("2021-01-01", "2021-03-31"), "monthly", 3),
        (pd.bdate_range("2019-01-02", "2019-03-29"), "monthly", 3),
        (pd.date_range("2021-01-31", "2021-08-31", freq="ME"), "quarterly", 2),
        (pd.date_range("2021-01-01", "2021-01-05 22:00", freq="h"), "daily", 4),
        (pd.date_range("2021-01-04", periods=80, freq="bh"), "business-daily", 10),
    ],
)
def test_only_periods_that_the_rows_show_to_be_part_filled_go(read, index, frequency, periods):
    assert len(read(ones(index), aggregate="sum", frequency=frequency).series) == periods


def test_a_missing_stretch_of_readings_stays_a_gap_when_totalled(read):
    hours = pd.date_range("2021-01-01", periods=120, freq="h")
    totals = read(ones(hours[hours.day != 3]), aggregate="sum", frequency="daily").series

    assert totals.fillna(-1).tolist() == [24, 24, -1, 24, 24]


def test_resampling_needs_an_aggregate_and_cannot_go_finer(read):
    text = ones(pd.date_range("2020-01", periods=24, freq="MS"))
    with pytest.raises(AmbiguousError, match="must be combined"):
        read(text, frequency="quarterly")
    with pytest.raises(ReadError, match="cannot give a daily series"):
        read(text, frequency="daily")


def test_repeated_dates_count_once_only_if_they_agree(read):
    text = "month,value\n2020-01,1\n2020-02,2\n2020-02,{}\n2020-03,3\n"

    assert read(text.format(2)).series.tolist() == [1, 2, 3]
    assert read(text.format(4), aggregate="last").series.tolist() == [1, 4, 3]
    with pytest.raises(AmbiguousError, match="2020-02-01 has 2 in row 3, 4 in row 4"):
        read(text.format(4))


@pytest.mark.parametrize(
    ("step", "name", "period"),
    [
        ("15min", "15min", 96),
        ("2h", "2-hourly", 12),
        ("D", "daily", 7),
        ("B", "business-daily", 5),
        ("W-FRI", "weekly", 52),
        ("2W-MON", "2-weekly", 26),
        ("QS", "quarterly", 4),
        ("YS", "yearly", 1),
    ],
)
def test_frequencies_are_recognised_despite_gaps(read, step, name, period):
    index = pd.date_range("1990-01-01", periods=40, freq=step)
    reading = read(ones(index.delete([1, 5, 6, 7, 20, 22, 24])))

    assert (reading.frequency, reading.period) == (name, period)
    assert reading.series.index.equals(index)
    assert reading.series.isna().sum() == 7


def test_a_stray_row_is_left_out_and_listed(read):
    months = pd.date_range("2020-01", periods=30, freq="MS")
    reading = read(ones(months.insert(3, pd.Timestamp("2020-03-17"))))

    assert reading.series.index.equals(months)
    assert "row 5 (2020-03-17)" in " ".join(reading.notes)


def test_other_columns_run_on_into_the_future(read):
    text = "month,sales,price,promo,note\n2020-01,5,1.5,no,a\n2020-02,7,2,yes,b\n2020-03,,3,no,c\n"
    reading = read(text, value="sales")

    assert len(reading.series) == 2
    assert reading.future.price.tolist() == [3]
    assert reading.columns.to_dict("list") == {"price": [1.5, 2, 3], "promo": [0, 1, 0]}


def test_totalling_averages_prices_and_adds_up_amounts(read):
    days = pd.date_range("2021-01-04", periods=14)
    text = pd.DataFrame({"sales": 1, "spend": 2, "price": 3}, days).to_csv()
    columns = read(text, value="sales", aggregate="sum", frequency="weekly").columns

    assert columns.to_dict("list") == {"spend": [14, 14], "price": [3, 3]}


def test_shop_codes_are_not_half_years(read):
    rows = (f"S{shop},{year},{year % 7}.5\n" for shop in (1, 2) for year in range(2010, 2020))

    assert read("shop,year,sales\n" + "".join(rows), where={"shop": "S2"}).frequency == "yearly"


def stores(**months):
    """Store A sells 15,000 in each of its months, and the others 1,000."""
    calendar = pd.date_range("2020-01", periods=24, freq="MS")
    return "store,month,sales\n" + "".join(
        f"{store},{calendar[m]:%Y-%m},{15_000 if store == 'A' else 1_000}\n"
        for store, numbers in months.items()
        for m in numbers
    )


def test_a_total_ends_where_a_store_has_yet_to_report(read):
    text = stores(A=range(22), B=range(24))
    reading = read(text, aggregate="sum")

    assert reading.series.tolist() == [16_000] * 22
    assert 'lacks "A"' in " ".join(reading.notes)
    assert read(text + "A,2021-11,\n", aggregate="mean").series.tolist() == [8_000] * 22
    assert read(text, aggregate="sum", frequency="quarterly").series.tolist() == [48_000] * 7
    assert read(text, aggregate="sum", keep_partial=True).series.iloc[-1] == 1_000


def test_a_total_has_a_gap_where_a_store_has_one(read):
    total = read(stores(A=range(24), B={*range(24)} - {5}), aggregate="sum").series

    assert total.fillna(0).tolist() == [16_000] * 5 + [0] + [16_000] * 18


def test_a_total_goes_on_where_stores_open_and_close(read):
    total = read(stores(A=range(24), B=range(6, 14)), aggregate="sum").series

    assert total.tolist() == [15_000] * 6 + [16_000] * 8 + [15_000] * 10


@pytest.mark.parametrize("columns", [["order id", "date", "price"], ["date", "price"]])
def test_orders_at_one_price_are_not_copies_of_each_other(read, columns):
    counts = [1, 3, 2, 5, 1, 4, 2, 2]
    days = pd.date_range("2021-01-01", periods=8).repeat(counts)
    text = pd.DataFrame({"order id": range(20), "date": days, "price": 9.5})[columns].to_csv(
        index=False
    )
    with pytest.raises(AmbiguousError, match="equal values share a date"):
        read(text)

    assert read(text, aggregate="sum").series.tolist() == [9.5 * n for n in counts]
