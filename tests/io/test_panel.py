"""Expected values are those written into each file, or pandas' own reading of it."""

import io

import numpy as np
import pandas as pd
import pytest

from lagwise.errors import LimitError, ReadError
from lagwise.io import MAX_BYTES, AmbiguousError, ReadChoices, Source, read_panel

MONTHS = pd.date_range("2020-01", periods=24, freq="MS")
WIDE = pd.DataFrame(np.arange(96.0).reshape(24, 4) + 0.5, MONTHS, list("ABCD")).rename_axis("month")
LONG = WIDE.melt(var_name="store", value_name="sales", ignore_index=False).reset_index()


def panel(content, by=None, **choices):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    content = content.encode() if isinstance(content, str) else content
    return read_panel(Source("data", content), ReadChoices(**choices), by)


FORMS = {
    "long": LONG,
    "shuffled": LONG.sample(frac=1, random_state=0),
    "newest first": LONG[::-1],
    "a column each": WIDE.to_csv(),
    "time across": WIDE.T.rename_axis("store").to_csv(),
    "statsforecast": LONG.set_axis(["ds", "unique_id", "y"], axis=1).assign(price=LONG.index / 8),
    "parquet": LONG.to_parquet(),
    "parquet with an index": WIDE.to_parquet(),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_series(content):
    found = panel(content)
    (key,) = found.keys

    assert (found.frequency, found.is_ledger) == ("monthly", False)
    assert found.table.pivot(index="time", columns=key, values="value").equals(WIDE)


@pytest.mark.parametrize("order", [["region", "store"], ["store", "region"]])
def test_keys_come_outermost_first_and_are_no_drivers(order, read):
    number = LONG.store.map(dict(zip("ABCD", (1, 2, 3, 4), strict=True)))
    table = LONG.assign(store=number, region=np.where(number < 3, "N", "S"), price=LONG.index / 8)
    table = table[[*order, "month", "sales", "price"]]
    found = panel(table, value="sales")

    assert list(found.table) == ["region", "store", "time", "value", "price"]
    assert found.table.store.tolist() == number.astype(str).tolist()
    for choices in ({"where": {"store": 2}}, {"aggregate": "sum"}):
        reading = read(table.to_csv(index=False), value="sales", **choices)
        assert (reading.keys, list(reading.columns)) == (("region", "store"), ["price"])
    totals = panel(table, by="region", value="sales", aggregate="sum")
    assert totals.table.value[0] == WIDE.A.iloc[0] + WIDE.B.iloc[0]
    assert not totals.is_ledger
    assert list(totals.table) == ["region", "time", "value", "price"]


def test_a_reading_says_whether_there_are_more_series(read):
    assert read(WIDE.A.to_csv()).keys == ()
    assert panel(WIDE.to_csv(), by=read(WIDE.to_csv(), value="B").keys).keys == ("series",)


def test_series_keep_their_own_spans_gaps_and_future_drivers():
    text = "id,month,y,price\n" + "".join(f"a,2020-0{m},{m},2.5\n" for m in (1, 2, 4, 5, 6))
    text += "a,2020-07,,3.5\nb,2020-02,7,1\nb,2020-03,8,1\nb,2020-04,9,1\nc,2020-02,,1\n"
    found = panel(text, by="id", value="y")
    table = found.table.fillna(-1)

    assert table.value.tolist() == [1, 2, -1, 4, 5, 6, -1, 7, 8, 9]
    assert table.time.dt.month.tolist() == [1, 2, 3, 4, 5, 6, 7, 2, 3, 4]
    assert table.price[6] == 3.5
    assert "Left out 1 series without any value." in found.notes


def test_a_ledger_is_zero_where_it_has_no_row():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 366, 300), "D")
    parts = rng.choice([f"part {letter}" for letter in "ABCDEFGHIJKLMNOP"], 300)
    orders = pd.DataFrame({"order id": range(300), "date": days, "part": parts, "units": days.day})
    with pytest.raises(AmbiguousError):
        panel(orders)
    found = panel(orders, aggregate="sum", frequency="monthly", keep_partial=True)
    totals = orders.groupby(["part", days.month]).units.sum().unstack()
    expected = totals.fillna(0).where(totals.ffill(axis=1).notna()).stack().dropna()

    assert (found.keys, found.is_ledger) == (("part",), True)
    assert found.table.sort_values(["part", "time"]).value.tolist() == expected.tolist()


def test_series_dated_on_different_days_of_the_month_are_all_kept():
    late = LONG.copy()
    late.loc[5, "month"] += pd.Timedelta(days=1)

    assert panel(late).table.value.tolist() == LONG.sales.tolist()


def test_walmart_matches_pandas(shared):
    path = shared / "real-files" / "walmart-stores.csv"
    found, plain = read_panel(path, ReadChoices(value="Weekly_Sales")), pd.read_csv(path)

    assert (found.keys, found.frequency) == (("Store",), "weekly")
    assert found.table.value.tolist() == pytest.approx(plain.Weekly_Sales.tolist())


def test_the_limit_on_size_is_an_argument(tmp_path):
    path = tmp_path / "big.csv"
    LONG.assign(remark="-" * (MAX_BYTES // 90)).to_csv(path, index=False)
    with pytest.raises(LimitError, match="20 MB"):
        read_panel(path)

    assert len(read_panel(path, limit=2 * MAX_BYTES).table) == len(LONG)


def test_numbered_periods_and_series_that_never_overlap():
    rows = (
        f"{name},{start + n},{n % 4}.5\n" for name, start in [("a", 1), ("b", 21)] for n in range(9)
    )
    found = panel("unique_id,ds,y\n" + "".join(rows))

    assert (found.keys, found.frequency) == (("unique_id",), "none")
    assert found.table.time.tolist() == [*range(1, 10), *range(21, 30)]


def test_a_regions_total_is_unknown_while_a_store_has_yet_to_report():
    table = LONG.assign(region=np.where(LONG.store < "C", "N", "S")).drop([22, 23])
    found = panel(table, by="region", aggregate="sum").table

    assert found.value.isna().tolist() == [False] * 22 + [True] * 2 + [False] * 24


def test_one_stores_number_and_its_prices_are_no_further_series(read):
    text = pd.DataFrame({"store": 7, "month": MONTHS, "sales": WIDE.A, "price": WIDE.B})
    reading = read(text.to_csv(index=False), value="sales")

    assert (reading.keys, list(reading.columns)) == ((), ["price"])


def test_a_no_break_space_makes_no_new_series():
    text = LONG.assign(store="shop " + LONG.store).to_csv(index=False)

    assert panel(text.replace("shop ", "shop\xa0", 1)).table.equals(panel(text).table)


def test_series_need_dates():
    with pytest.raises(ReadError, match="need dates"):
        panel("a,b\n1,5\n4,2\n3,3\n")


def test_one_series_from_parquet(read):
    zoned = WIDE.A.astype("float32").add(0.1).tz_localize("Europe/Paris").to_frame()
    file = io.BytesIO()
    zoned.assign(tags=[[1, 2]] * 24, promo=[True, False] * 12).to_parquet(file)
    reading = read(file.getvalue(), value="A")

    assert reading.series.index.equals(MONTHS)
    assert reading.series.iloc[0] == 0.6
    assert reading.columns.promo.tolist() == [1, 0] * 12
    with pytest.raises(ReadError, match="cannot be opened as Parquet"):
        read(file.getvalue()[:-20])


def test_what_never_changes_within_a_store_is_no_driver(read):
    number = LONG.store.map(dict(zip("ABCD", (101, 102, 103, 104), strict=True)))
    table = LONG.assign(number=number, area=7.5 * number, price=LONG.index / 8)

    assert list(panel(table, value="sales").table) == ["store", "time", "value", "price"]
    one = read(table.to_csv(index=False), value="sales", where={"store": "B"})
    assert list(one.columns) == ["price"]


@pytest.mark.parametrize("order", ["store", "month"])
def test_series_with_numbered_periods_are_not_joined_end_to_end(order, read):
    table = LONG.assign(month=LONG.index % 24 + 1).sort_values(order, kind="stable")
    content = table.to_csv(index=False)

    with pytest.raises(AmbiguousError, match="stacks 4 series"):
        read(content)
    one = read(content, where={"store": "B"}, frequency="monthly")
    assert one.series.to_dict() == dict(enumerate(WIDE.B, start=1))
    assert (one.keys, one.period) == (("store",), 12)
    assert read(content, aggregate="sum").series.tolist() == WIDE.sum(axis=1).tolist()
    assert panel(table, frequency="monthly").table.value.tolist() == LONG.sales.tolist()


REGIONS = LONG.assign(region=np.where(LONG.store < "C", "North", "South"))


@pytest.mark.parametrize(
    "levels", [["region", "store"], ["region", "store", "month"], ["month", "region", "store"]]
)
def test_names_that_a_pivot_table_writes_once_hold_for_the_rows_below(levels):
    table = REGIONS.set_index([*dict.fromkeys([*levels, "month"])]).sales.sort_index()
    table = (table if "month" in levels else table.unstack()).reset_index().astype(str)
    table.columns = [str(name)[:10] for name in table]
    for depth in range(len(levels) - 1, 0, -1):
        table.loc[table.duplicated(levels[:depth]), levels[depth - 1]] = ""

    found = panel(table).table

    assert found.region.tolist() == REGIONS.region.tolist()
    assert found.pivot(index="time", columns="store", values="value").equals(WIDE)


def test_the_files_own_totals_are_not_counted_twice(read):
    by_region = REGIONS.groupby(["month", "region"], as_index=False).sales.sum()
    whole = LONG.groupby("month", as_index=False).sales.sum()
    totals = [by_region.assign(region=by_region.region + " Total"), whole.assign(region="Total")]
    table = pd.concat([REGIONS, *totals])[["month", "region", "store", "sales"]]

    found = read(table.to_csv(index=False), aggregate="sum")

    assert found.series.tolist() == WIDE.sum(axis=1).tolist()


def test_one_part_of_a_ledger_is_at_zero_until_the_ledger_ends(read):
    days = pd.date_range("2020-01-01", "2020-12-31")
    orders = [(day, "bolt", 2) for day in days] + [
        ("2020-03-20", "nut", 5),
        ("2020-09-03", "nut", 7),
    ]
    table = pd.DataFrame(orders, columns=["date", "part", "units"])
    content = table.assign(date=pd.to_datetime(table.date)).to_csv(index=False)

    found = read(content, where={"part": "nut"}, aggregate="sum", frequency="monthly")

    assert found.series.tolist() == [5, 0, 0, 0, 0, 0, 7, 0, 0, 0]
    assert found.series.index[0] == pd.Timestamp("2020-03")


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        (range(30, 361, 30), range(30, 361, 30)),
        ([n for n in range(4, 40) if n % 7 not in (2, 3)], range(4, 40)),
    ],
)
def test_numbered_periods_are_never_taken_for_months_or_weekdays(read, numbers, expected):
    text = "Store,Day,Sales\n" + "".join(f"{x},{n},{n % 11}.5\n" for x in "AB" for n in numbers)

    one, table = (
        read(text, where={"Store": "A"}, absent="gap").series,
        panel(text, absent="gap").table,
    )

    assert one.index.tolist() == table["time"][: len(one)].tolist() == list(expected)
    assert one.dropna().to_dict() == {n: n % 11 + 0.5 for n in numbers}


def test_store_numbers_that_were_saved_as_floats_are_keys():
    found = panel(LONG.assign(store=LONG["store"].map(ord) - 64.0))

    assert found.keys == ("store",)
    assert found.table["value"].tolist() == LONG["sales"].tolist()


def test_a_last_series_without_a_dated_row_is_left_out():
    lines = LONG.to_csv(index=False).splitlines()
    lines.insert(-1, "soon,E,7.5")

    found = panel("\n".join(lines))

    assert found.table["value"].tolist() == LONG["sales"].tolist()
    assert "Left out 1 series without any value." in found.notes
