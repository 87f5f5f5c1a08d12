"""The files beside the data, and what is typed: each is understood, or else it is a question."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lagwise import LagwiseError, open_planner
from lagwise.cli import main
from lagwise.io import Source
from lagwise.panel.cells import cells
from lagwise.panel.overrides import Override
from lagwise.reporting.workbook import workbook
from lagwise.workspace.entry import editing, launches, typed
from lagwise.workspace.entry.overriding import described
from lagwise.workspace.entry.planning_files import (
    with_override_file,
    with_plan_file,
    with_stock_file,
)
from lagwise.workspace.entry.side_file import UnplacedError
from lagwise.workspace.table.numerals import amounts
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.worksheet import Worksheet
from tests.panel.tables import as_file, stores
from tests.planning.studies import AYR, BATH, FEBRUARY, JANUARY, NORTH, TOTAL, done, opened
from tests.planning.test_plans_and_orders import AHEAD

pytestmark = pytest.mark.filterwarnings("ignore:In .* was taken for")


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "failing-inputs/planning"


def planned(plan, column):
    """The series for which it has any value."""
    values = plan.values.values[plan.columns.index(column)]
    return {key for key, row in zip(plan.series, values, strict=True) if not np.isnan(row).all()}


def test_a_key_is_known_by_its_values_and_a_driver_by_its_short_form(folder):
    planner = open_planner(folder / "brands.csv", by=["Store", "Brand"], value="Units")

    with pytest.warns(UserWarning, match="'Shop' was taken for Store"):
        leeds = planner.with_plan(folder / "plan-says-shop.csv").analysis.plan.drivers
    promoted = planner.with_plan(folder / "plan-says-promotion.csv").analysis.plan.drivers

    assert planned(leeds, "Price") == {("Leeds", "Acme")}
    assert (promoted.columns, np.nanmax(promoted.values.values[1])) == (("Price", "Promo"), 1)


def test_a_stock_file_with_its_own_headers_gives_the_same_orders(folder):
    planner = open_planner(folder / "weekly.csv", 4, by="Item", value="Units", origins=0)

    own, plain = (planner.orders(folder / x) for x in ("stock-own-headers.csv", "stock.csv"))

    pd.testing.assert_frame_equal(own, plain)
    in_days = pd.DataFrame({"Item": ["P01"], "on_hand": 5, "Lead time (days)": 14})
    with pytest.raises(LagwiseError, match="not in weeks"):
        planner.orders(in_days)


def test_an_exact_name_comes_first_and_a_loose_one_that_fits_two_is_refused(folder):
    planner = open_planner(folder / "codes.csv", 1, by="Product", origins=0)

    (override,) = planner.with_overrides(folder / "codes-override.csv").analysis.plan.overrides

    assert override.series == ("007",)
    with pytest.raises(LagwiseError, match="could be"):
        planner.with_overrides(
            pd.DataFrame({"time": ["2024-01-01"], "Product": "07", "override": 1})
        )


FILES = {
    with_plan_file: {"month": "2004-01-01", "region": "North", "store": "Ayr", "price": 4.5},
    with_stock_file: {"store": "Ayr", "on_hand": 5, "on_order": 7, "pack_size": 6, "lead_time": 2},
    with_override_file: {"time": "2004-02-01", "region": "North", "store": "Ayr", "override": 90},
}
SPELLINGS = [str.upper, str.title, " {} ".format, "My {}".format, "{} 2".format, lambda _: "Zed"]


@pytest.mark.parametrize("seed", range(30))
def test_renaming_or_reordering_columns_gives_the_same_result_or_a_question(seed):
    rng, analysis = np.random.default_rng(seed), done(opened(AHEAD)).analysis
    read, row = list(FILES.items())[seed % 3]
    clean = pd.DataFrame([row, row | {"store": "Oban"}])
    changed = rng.choice(list(clean), rng.integers(1, 3), replace=False)
    names = {name: rng.choice(SPELLINGS)(name) + "x" * at for at, name in enumerate(changed)}
    file = as_file(clean[rng.permutation(list(clean))].rename(columns=names))
    expected = read(analysis, as_file(clean), {}).analysis

    try:
        found = read(analysis, file, {}).analysis
    except UnplacedError:
        roles = {new.strip(): "time" if old == "month" else old for old, new in names.items()}
        found = read(analysis, file, roles).analysis

    assert found == expected


def test_a_file_beside_the_data_may_have_excels_serial_dates():
    # 1 January 2004 is Excel's day 37987.
    serial, plain = (
        Source("p.csv", f"month,price\n{first},5\n{second},6\n".encode())
        for first, second in ((37987, 38018), ("2004-01-01", "2004-02-01"))
    )

    found, expected = (with_plan_file(opened(AHEAD), x, {}).analysis for x in (serial, plain))

    assert found == expected


def test_rows_and_columns_that_go_unused_are_named():
    rows = pd.DataFrame({"month": ["2003-12-01", "2004-01-01"], "price": 5, "Note": "Spring"})
    rows = rows.assign(region="North", store="Ayr")

    notes = with_plan_file(opened(AHEAD), as_file(rows, "p.csv"), {}).account.notes

    assert [("'Note' was not used" in x, "1 row from row 2" in x) for x in notes] == [
        (True, False),
        (False, True),
    ]


def test_the_shell_refuses_a_column_that_it_cannot_place_and_takes_its_role(
    folder, tmp_path, capsys
):
    plan, stock = tmp_path / "plan.json", tmp_path / "stock.csv"
    open_planner(folder / "weekly.csv", 4, by="Item", value="Units", origins=0).save(plan)
    stock.write_text("Item,on_hand,Due in\nP01,0,50\n")

    assert main(["orders", str(plan), "--stock", str(stock)]) == 2
    assert '--column "Due in=' in capsys.readouterr().err
    assert main(["orders", str(plan), "--stock", str(stock), "--column", "Due in=on_order"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).on_order.tolist() == [50]


def test_an_override_of_the_second_two_oclock_of_an_autumn_night_lands_on_it():
    hours = pd.date_range(end="2024-10-27 00:00", periods=24 * 215, freq="h", tz="Europe/Berlin")
    load = pd.DataFrame({"time": hours, "load": 100 + hours.hour})
    analysis = open_planner(load, 5, origins=0).analysis.choosing(forecaster="Naive")
    book = openpyxl.load_workbook(io.BytesIO(workbook(analysis)))
    sheet, file = book["Forecast"], io.BytesIO()
    sheet.cell(4, [cell.value for cell in sheet[1]].index("override") + 1, 7)
    book.save(file)

    changed = with_override_file(analysis, Source("book.xlsx", file.getvalue()), {}).analysis

    assert [x.first for x in changed.plan.overrides] == ["2024-10-27T02:00:00+01:00"]
    with pytest.raises(LagwiseError, match="comes twice"):
        with_override_file(analysis, Source("o.csv", b"time,override\n2024-10-27 02:00,7\n"), {})


def sheet_of(analysis):
    study = done(analysis)
    return Worksheet(study)


def test_a_change_applies_to_what_the_cell_shows():
    sheet = sheet_of(opened(AHEAD))
    shown = [sheet.cells([AYR])[0, 2]]

    for text in ("+100", "1000", "+10%", "-50", "-10%", ""):
        sheet = sheet_of(editing.with_typed_overrides(sheet, AYR, 2, text, ""))
        shown.append(sheet.cells([AYR])[0, 2])

    assert shown[1:] == pytest.approx([shown[0] + 100, 1000, 1100, 1050, 945, shown[0]])


def test_a_change_of_a_price_is_relative_and_retyping_an_average_changes_nothing():
    sheet = sheet_of(opened(AHEAD))
    keys = sheet.members.keys

    def prices(analysis):
        batch = TableStudy(analysis).runs[0].batch
        return cells(batch.demand, keys, batch.future[:1], "price")[:, 0]

    def after(key, text):
        return prices(editing.with_typed_plan(sheet, key, "price", 2, text))

    before, is_north = prices(sheet.study.analysis), np.array([x[0] == "North" for x in keys])
    assert len(set(before)) > 1
    assert after(TOTAL, "+10%") == pytest.approx(1.1 * before)
    assert after(NORTH, "-10%") == pytest.approx(np.where(is_north, 0.9, 1) * before)
    assert after(TOTAL, amounts([before.mean()])[0]) == pytest.approx(before)
    for text in ("-1", "10%"):
        with pytest.raises(LagwiseError, match="a value or a change"):
            after(AYR, text)


DAYS = pd.date_range("2020-01-01", "2026-12-31")


@pytest.mark.parametrize(
    ("text", "order", "ends"),
    [
        ("2026-12-03 - 2026-12-05", None, ("2026-12-03", "2026-12-05")),
        ("2026-12-03–2026-12-05", None, ("2026-12-03", "2026-12-05")),
        ("26 Nov 2026 to 28 Nov 2026", None, ("2026-11-26", "2026-11-28")),
        ("06/05/2020", "day-first", ("2020-05-06", "2020-05-06")),
        ("06/05/2020", "month-first", ("2020-06-05", "2020-06-05")),
        ("Feb 2024", None, ("2024-02-01", "2024-02-29")),
    ],
)
def test_a_span_has_both_its_ends(text, order, ends):
    assert typed.span(text, DAYS, order) == ends


@pytest.mark.parametrize(
    ("text", "words"), [("Nov 26 to Nov 28", "no year"), ("06/05/2020", "more than one order")]
)
def test_a_date_that_could_be_two_is_refused(text, words):
    with pytest.raises(LagwiseError, match=words):
        typed.span(text, DAYS, None)


@pytest.mark.parametrize(
    ("model", "form", "words"),
    [
        (TOTAL, {"name": "Deal", "kind": "replaces"}, "is a group"),
        (AYR, {"name": "oban", "kind": "like"}, "already has"),
        (AYR, {"name": "Deal", "kind": "like", "exists": True}, "has no Deal"),
    ],
)
def test_a_new_product_neither_ends_a_group_nor_takes_a_name(model, form, words):
    collection = TableStudy(opened(AHEAD)).collection

    with pytest.raises(LagwiseError, match=words):
        launches.typed_product(collection, model, {"size": "", "launch": ""} | form, None)


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", "inf"])
def test_an_override_whose_formula_failed_is_not_taken_for_a_blank(cell):
    planner = open_planner(stores(), 1, by=["region", "store"], origins=0)
    given = pd.DataFrame({"store": ["Ayr", "Oban"], "month": "2004-01", "override": [cell, "300"]})
    with pytest.raises(LagwiseError, match="is no number"):
        planner.with_overrides(given)


def test_the_overrides_of_a_file_all_hold_in_any_order_or_it_is_refused():
    planner = open_planner(stores(), 3, by=["region", "store"], totals=True, origins=0)
    rows = pd.DataFrame([(*AYR, 100), (*BATH, 900)], columns=["region", "store", "override"])
    rows = rows.assign(month=JANUARY)

    made = planner.with_overrides(rows).forecast().groupby(["region", "store"]).forecast.first()

    assert [made[AYR], made[BATH]] == pytest.approx([100, 900])
    clashing = rows.assign(region="North", store=["Ayr", "(all)"])
    for order in (clashing, clashing[::-1]):
        with pytest.raises(LagwiseError, match="would not hold"):
            planner.with_overrides(order)


def test_overrides_for_one_reason_are_listed_with_their_own_dates():
    changes = [
        Override("scale", 1.15, JANUARY, FEBRUARY, "Fair", AYR),
        Override("set", 80, "2004-12-01", "2004-12-01", "Fair", AYR),
    ]

    assert described(changes, "monthly") == "+15%, Jan 2004 to Feb 2004; Set to 80, Dec 2004"
