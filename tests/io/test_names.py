"""What a column or a key is called must not decide whether its numbers count.

Expected values are those written into each table, or pandas' reading of the file.
"""

import random

import numpy as np
import pandas as pd
import pytest

from lagwise.core.calendars import Timeline
from lagwise.io import ReadChoices, Source, read_panel, read_series

NAMES = [
    *("SKU 1001", "SKU-1002", "SKU", "Q10", "Q1", "DS-200", "EV6", "Chanel No 5", "Vitamin ID"),
    *("Dates", "Time", "Day", "Tag", "Year", "Month", "Min", "Hour", "He", "Period", "Week"),
    *("R1", "R2", "R3", "2B", "3M", "PEN 4", "W1", "M2", "May", "March", "1001", "0042", "2021"),
    *("Spirit level", "Index cards", "Price list", "No", "Y", "NA", "-", "Zip", "#7", "é, ñ"),
]


def generated(seed):
    rng = random.Random(seed)
    times = pd.date_range(
        "2019-01-07", periods=rng.randrange(20, 60), freq=rng.choice(["D", "7D", "MS"])
    )
    sizes = {
        name: rng.choice([20, 300, 2_000, 40_000])
        for name in rng.sample(NAMES, rng.randrange(2, 7))
    }
    columns = {
        name: [rng.randrange(size // 2, size) for _ in times] for name, size in sizes.items()
    }
    return pd.DataFrame(columns, times.strftime("%Y-%m-%d").rename("when"))


FORMS = {
    "wide": lambda table: table.to_csv(),
    "long": lambda table: table.rename_axis(columns="item").stack().rename("units").to_csv(),
    "across": lambda table: table.T.rename_axis("item").to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(40))
def test_every_number_is_read_or_named_as_left_out(seed, form):
    table = generated(seed)
    named = {} if form == "wide" else {"by": "item"}

    found = read_panel(Source("t.csv", FORMS[form](table).encode()), **named)

    read = found.table.groupby(found.keys[0]).value.apply(list)
    left_out = " ".join(note for note in found.notes if note.startswith("Left out"))
    for name, values in table.items():
        assert read.get(name) == values.tolist() or f'"{name}"' in left_out


@pytest.mark.parametrize("name", ["wide-names.csv", "sku.csv"])
def test_every_product_of_a_wide_table_is_a_series(shared, name):
    path = shared / "failing-inputs" / name

    found = read_panel(path).table.groupby("series").value.sum()

    assert found.to_dict() == pd.read_csv(path, index_col=0).sum().to_dict()


@pytest.mark.parametrize("codes", [["R1", "R2", "R3"], ["1B", "2B", "3M"], ["PEN 1", "PEN 2"]])
def test_keys_that_look_like_money_are_keys(read, codes):
    months = pd.date_range("2020", periods=12, freq="MS", name="month")
    table = pd.DataFrame({code: months.month * 7 + at for at, code in enumerate(codes)}, months)
    content = table.rename_axis(columns="region").stack().rename("sales").to_csv()

    found = read(content, where={"region": codes[1]})

    assert (found.series.tolist(), found.keys) == (table[codes[1]].tolist(), ("region",))


def test_a_true_false_column_leaves_the_zeros_and_ones_of_another(read, workbook):
    days = pd.date_range("2020", periods=8).strftime("%Y-%m-%d")
    rows = [[day, at % 3 == 0, at % 4] for at, day in enumerate(days)]

    found = read(workbook(data=[["date", "promo", "units"], *rows]))

    assert found.series.tolist() == [0, 1, 2, 3] * 2
    assert found.columns.promo.tolist() == [1, 0, 0, 1, 0, 0, 1, 0]


def test_all_products_by_week_number(shared):
    found = read_panel(shared / "exports" / "products-by-week-number.csv")

    assert (found.table.value.sum(), len(found.table)) == (375_287, 811 * 52)  # expected.json


def test_parquet_keeps_periods_and_long_keys_and_skips_bytes(tmp_path):
    quarters = pd.period_range("2020Q1", periods=8, freq="Q-MAR")
    ids = pd.array([2**62, 2**62 + 1, None], "Int64").repeat(8)
    table = pd.DataFrame(
        {"id": ids, "when": quarters[[*range(8)] * 3], "sales": np.arange(24) + 0.5}
    )
    table.assign(photo=b"\xff\xfe").to_parquet(tmp_path / "t.parquet")

    found = read_panel(tmp_path / "t.parquet", ReadChoices(value="sales"), by="id").table
    one = read_series(tmp_path / "t.parquet", value="sales", where={"id": 2**62 + 1}).series

    assert found["id"].unique().tolist() == [str(2**62), str(2**62 + 1), ""]
    assert (one.index[0], one.iloc[0]) == (pd.Timestamp("2019-04-01"), 8.5)


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_an_update_of_a_few_rows_keeps_every_product(rows):
    months = pd.date_range("2026", periods=rows, freq="MS", name="Month")
    table = pd.DataFrame({"Apples": 1014, "Dates": 190, "SKU": 57}, months)

    found = read_panel(Source("t.csv", table.to_csv().encode()), onto=Timeline.named("monthly"))

    assert found.table.groupby("series").value.sum().to_dict() == table.sum().to_dict()
