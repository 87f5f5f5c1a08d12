"""A name is a hint, and the values decide. Expected values are the made-up tables' own."""

import calendar
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from lagwise.errors import LimitError
from lagwise.io import AmbiguousError, ReadChoices, Source, read_panel, read_series
from lagwise.io.tables import opening
from lagwise.panel.collection import Collection

MONTHS = pd.date_range("2022-01", periods=36, freq="MS")
NAMES = list(calendar.month_name)[1:]
SEEDS = range(6)


def sales(seed, *names, periods=36):
    values = np.random.default_rng(seed).integers(20, 90, (periods, len(names)))
    return pd.DataFrame(values, pd.Index(MONTHS[:periods], name="Month"), list(names))


def stacked(wide):
    return wide.melt(var_name="Product", value_name="Units", ignore_index=False).to_csv()


def panel(content, **choices):
    content = content.encode() if isinstance(content, str) else content
    return read_panel(Source("data", content), ReadChoices(**choices))


def by_series(found):
    return found.table.pivot(index="time", columns=found.keys[0], values="value")


@pytest.mark.parametrize(
    ("name", "choices", "count", "total"),
    [
        ("total-nacional.csv", {"aggregate": "sum"}, 36, 13_149),
        ("sheet-for-each-year.xlsx", {}, 36, 42_451),
        ("years-over-months.xlsx", {"where": {"Product": "Kettle"}}, 36, 2_041),
        ("whole-amounts-with-dash.csv", {}, 36, 55_346),
        ("months-without-year.csv", {"where": {"Product": "Kettle"}}, 12, 615),
    ],
)
def test_files_that_were_misread(shared, name, choices, count, total):
    series = read_series(shared / "failing-inputs" / name, **choices).series

    assert (len(series), series.sum()) == (count, total)


def test_a_brand_named_total_is_a_product(shared):
    path = shared / "failing-inputs" / "planning" / "brand-named-total.csv"

    assert read_series(path, aggregate="sum").series.sum() == pd.read_csv(path).Units.sum()
    assert len(Collection(read_panel(path)).without_subtotals.spans) == 4


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["Total", "Total Nacional", "España", "Rye Total"])
def test_what_adds_up_is_a_total_under_any_name(read, seed, name):
    parts = sales(seed, "Rye", "Spelt", "Oat", "Wheat")
    whole = parts.assign(**{name: parts.sum(axis=1)}).sample(frac=1, axis=1, random_state=seed)

    assert read(stacked(whole), aggregate="sum").series.tolist() == parts.sum(axis=1).tolist()
    for content in (stacked(whole), whole.to_csv()):
        assert {key for (key,) in Collection(panel(content)).without_subtotals.spans} == {*parts}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["Total", "Total Care", "Rye Total", "Mean"])
def test_what_does_not_add_up_is_no_total_under_any_name(read, seed, name):
    parts = sales(seed, "Rye", "Spelt", name)

    assert read(stacked(parts), aggregate="sum").series.tolist() == parts.sum(axis=1).tolist()


def test_totals_of_more_than_is_listed_averages_and_fixed_shares(read):
    parts = sales(0, "A", "B", "C")
    summaries = parts.assign(Total=parts.sum(axis=1) + 40, Average=parts.mean(axis=1).round(1))
    shares = pd.DataFrame({name: parts.A * n for name, n in {"A": 5, "B": 3, "C": 2}.items()})

    assert read(stacked(summaries), aggregate="sum").series.sum() == parts.sum().sum()
    assert read(stacked(shares), aggregate="sum").series.sum() == 10 * parts.A.sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_cut_into_sheets_anywhere_is_the_table(read, workbook, seed):
    rng, units = np.random.default_rng(seed), sales(seed, "Units").Units
    rows = list(zip(MONTHS, units, strict=True))
    cuts = [0, *np.sort(rng.choice(np.arange(3, 34, 3), 3, replace=False)), 36]
    sheets = {
        f"Part {n}": [["Month", "Units"], *rows[cuts[n] : cuts[n + 1]]] for n in rng.permutation(4)
    }

    found = read(workbook(**sheets, Notes=[["Made by", "Ann"]]))

    assert found.series.tolist() == units.tolist()
    assert 'Left out the sheets "Notes".' in found.notes


@pytest.mark.parametrize("across", [False, True])
def test_sheets_take_the_year_from_their_names(read, workbook, across):
    units = sales(0, "Units").Units

    def sheet(year):
        rows = [["Month", *NAMES], ["Units", *units[year]]]
        return rows if across else list(zip(*rows, strict=True))

    series = read(workbook(**{f"Sales {y}": sheet(y) for y in ("2024", "2022", "2023")})).series

    assert (series.index[0], series.tolist()) == (MONTHS[0], units.tolist())


def test_sheets_of_the_same_periods_and_budgets_stay_apart(read, workbook):
    rows = [["Month", "Units"], *zip(MONTHS, range(36), strict=True)]

    assert len(read(workbook(North=rows[:25], South=rows[:20])).series) == 24
    assert len(read(workbook(Actuals=rows[:25], Budget=[rows[0], *rows[25:]])).series) == 24


@pytest.mark.parametrize("years", [(2022, 2023, 2024), (2024, 2023, 2022)])
@pytest.mark.parametrize("between", [[], [""]])
@pytest.mark.parametrize("months", [NAMES, [f"{n}月" for n in range(1, 13)], list(range(1, 13))])
@pytest.mark.parametrize("with_prices", [False, True])
def test_years_over_months(years, between, months, with_prices):
    units = sales(1, "Kettle", "Iron")

    def row(labels, cells):
        return [*labels[: 1 + with_prices], *(x for y in years for x in (*cells(y), *between))]

    rows = [row(["", ""], lambda y: [y, *[""] * 11]), row(["Product", "Measure"], lambda _: months)]
    for name, own in units.items():
        rows.append(row([name, "Units"], lambda y, own=own: own[str(y)]))
        if with_prices:
            rows.append(row(["", "Price"], lambda y: [y - 2000.5] * 12))

    found = panel(pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False))

    assert found.keys == ("Product",)
    assert by_series(found).to_dict() == units.to_dict()
    if with_prices:
        assert (found.table.Price == found.table.time.dt.year - 2000.5).all()


@pytest.mark.parametrize("at", [0, 5, 11])
@pytest.mark.parametrize(
    "between",
    [[], [[""] * 37], [["", *["Q1", "", "", "Q2", "", "", "Q3", "", "", "Q4", "", ""] * 3]]],
)
def test_a_year_may_stand_anywhere_over_its_months(read, at, between):
    years = [2022 + n // 12 if n % 12 == at else "" for n in range(36)]
    rows = [["", *years], *between, ["Product", *NAMES * 3], ["Kettle", *range(36)]]

    series = read(pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False)).series

    assert series.to_dict() == dict(zip(MONTHS, range(36), strict=True))


def test_the_months_of_fiscal_years_keep_their_order(read):
    years = [2022 + n // 12 if n % 12 == 0 else "" for n in range(24)]
    rows = [["", *years], ["Product", *(NAMES[6:] + NAMES[:6]) * 2], ["Kettle", *range(24)]]

    series = read(pd.DataFrame(rows, dtype=object).to_csv(index=False, header=False)).series

    assert series.to_dict() == dict(zip(MONTHS[6:30], range(24), strict=True))


def test_rows_of_measures_can_still_be_filtered(read):
    text = "Item,Measure,2020,2021,2022\nA,Units,1,2,3\nA,Price,4,5,6\nB,Units,7,8,9\nB,Price,4,4,4"

    assert read(text, where={"Item": "A", "Measure": "Price"}).series.tolist() == [4, 5, 6]
    assert read(text, where={"Item": "B"}).series.tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("1.405,-", 1405), ("€ 12,–", 12), ("CHF 1'405.--", 1405), ("-12,-", -12), ("12,5-", -12.5)],
)
def test_a_dash_for_the_cents(read, cell, number):
    assert read(f"Jahr;Umsatz\n2020;{cell}\n2021;{cell}\n").series.tolist() == [number] * 2


@pytest.mark.parametrize("periods", [12, 24])
@pytest.mark.parametrize("header", ["Month", "Mth"])
@pytest.mark.parametrize("months", [NAMES, [f"{n}月" for n in range(1, 13)], range(1, 13)])
def test_products_share_their_unwritten_years(periods, header, months):
    units = sales(2, "Kettle", "Iron", "Toaster", periods=periods)
    rows = [(x, months[t.month - 1], n) for x in units for t, n in units[x].items()]

    found = panel(pd.DataFrame(rows, columns=["Product", header, "Units"]).to_csv(index=False))

    assert by_series(found)[list(units)].to_numpy().tolist() == units.to_numpy().tolist()


def test_a_product_may_start_later_in_the_unwritten_year():
    rows = [f"{name},{month},5" for name, late in (("A", 3), ("B", 0)) for month in NAMES[late:]]

    found = panel("\n".join(["Product,Month,Units", *rows]))

    assert by_series(found).count().to_dict() == {"A": 9, "B": 12}
    assert found.table.time.nunique() == 12


def test_numbers_beside_years_are_months_once_they_are_named(read):
    text = "Year,Per,Units\n" + "".join(f"{t.year},{t.month},{t.day_of_year}\n" for t in MONTHS)

    with pytest.raises(AmbiguousError) as asked:
        read(text)

    times = next(each for each in asked.value.decisions if each.field == "time")
    assert "Year + Per" in times.alternatives
    for name in ("Per", "Year + Per"):
        assert read(text, time=name).series.index.equals(MONTHS)


@pytest.mark.parametrize("across", [False, True])
def test_sap_periods_are_months(read, across):
    table = pd.DataFrame({"Geschäftsj./Periode": MONTHS.strftime("0%m.%Y"), "Menge": range(36)})
    text = table.T.to_csv(header=False) if across else table.to_csv(index=False)

    assert read(text).series.index.equals(MONTHS)


def test_a_price_that_never_changed_is_still_the_price():
    table = pd.read_csv(io.StringIO(stacked(sales(0, "Rye", "Oat"))))
    table["Price"] = table.Product.map({"Rye": 2.5, "Oat": 3.0})
    table["Weight"] = table.Product.map({"Rye": 0.8, "Oat": 0.5})

    found = read_panel(table, ReadChoices(value="Units")).table

    assert list(found) == ["Product", "time", "value", "Price"]


def test_one_huge_cell_is_refused(read, workbook):
    file, swollen = zipfile.ZipFile(io.BytesIO(workbook(Data=[["XX"], [1], [2]]))), io.BytesIO()
    with file, zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in file.namelist():
            archive.writestr(name, file.read(name).replace(b">XX<", b">%s<" % (b"a" * 60_000_000)))

    for content in (swollen.getvalue(), "a" * 2_000_000 + "\n1\n2\n"):
        with pytest.raises(LimitError, match=r"a cell of [\d,]+ characters|far too long"):
            read(content, separator=",")


def test_running_out_of_memory_is_a_limit(read, monkeypatch):
    monkeypatch.setattr(opening, "read_text", lambda *_: np.empty(1 << 58))

    with pytest.raises(LimitError, match="ran out of memory"):
        read("5\n7\n11\n13\n17\n")
