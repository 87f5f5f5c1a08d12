"""Named plans, the budget and the order list, and the files that they come from."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lagwise import LagwiseError, open_planner
from lagwise.core.distribution import LocationScale
from lagwise.core.tabulated import Tabulated
from lagwise.core.transform import Transform
from lagwise.io import ReadChoices, Source
from lagwise.panel.overrides import Override
from lagwise.panel.scoring import BacktestSums
from lagwise.planning.budget import standing
from lagwise.planning.orders import OrderPolicy
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry import editing
from lagwise.workspace.entry.planning_files import (
    with_override_file,
    with_plan_file,
    with_stock_file,
)
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.table import comparing, opening
from lagwise.workspace.table.study import TableStudy
from lagwise.workspace.table.worksheet import Worksheet
from tests.panel.tables import KEYS, as_file, stores
from tests.planning.studies import (
    AYR,
    BATH,
    JANUARY,
    MARCH,
    NORTH,
    TOTAL,
    done,
    opened,
    overriding,
    sent,
)

AHEAD = stores(51).assign(price=np.random.default_rng(0).integers(5, 9, 204))
AHEAD["sales"] = (AHEAD.sales * 6 / AHEAD.price).where(AHEAD.month < JANUARY)
PRICED = AHEAD.dropna()


def text(content, name="file.csv"):
    return Source(name, content.encode())


def test_a_plan_gives_the_forecast_of_the_table_with_those_rows():
    rows = AHEAD[AHEAD.sales.isna()].drop(columns=["sales", "region"])

    study = done(with_plan_file(opened(PRICED), as_file(rows, "Spring.csv"), {}).analysis)

    in_the_file = done(opened(AHEAD).choosing(horizon=None))  # whose rows switch the driver on
    assert (study.analysis.plan.in_force, in_the_file.drivers, in_the_file.horizon) == (
        "Spring",
        ("price",),
        3,
    )
    pd.testing.assert_frame_equal(study.result.table(), in_the_file.result.table())
    pd.testing.assert_frame_equal(TableStudy(sent(study)).result.table(), study.result.table())


def test_a_second_plan_stands_beside_the_first_and_both_are_valued_at_their_prices():
    study = TableStudy(opened(PRICED))
    for name, price in (("Dear", 8), ("Cheap", 5)):
        rows = "".join(f"{month} 2004;;{price},0\n" for month in ("Jan", "Feb", "Mar"))
        plan = f"Month;Store;Price\n{rows.replace(';;', ';(all);')}Jan 2004;bath;6,5\nTotal;;25\n"
        study = done(with_plan_file(study.analysis, text(plan, f"{name}.csv"), {}).analysis)

    table = comparing.plans_table(study).set_index([*KEYS, "plan"])

    bath = study.result.of(BATH)["mean"]
    assert table.revenue[(*BATH, "Cheap")] == pytest.approx(bath @ [6.5, 5, 5])
    assert table.revenue[(*AYR, "Dear")] == pytest.approx(8 * table.units[(*AYR, "Dear")])
    assert table.units[(*TOTAL, "Cheap")] > 1.2 * table.units[(*TOTAL, "Dear")]


def test_a_plan_of_one_series_reaches_the_five_steps():
    ayr = PRICED[PRICED.store == "Ayr"].drop(columns=KEYS)
    one = TableStudy(Analysis.of(as_file(ayr), ReadChoices(value="sales")).automatic())

    planned = with_plan_file(
        one.analysis, text("month,price\n2004-01-31,5\n2004-02-29,8\n"), {}
    ).analysis

    assert SeriesForecast(planned).future.price.tolist() == [5, 8]
    assert (
        done(planned).result.of(()).forecast.tolist()
        == SeriesForecast(planned).forecast().forecast.tolist()
    )


@pytest.mark.parametrize(
    ("read", "content", "words"),
    [
        (with_plan_file, "month,store,price\n2004-01-01,Hull,5\n", "does not have.*Hull"),
        (with_plan_file, "month,price\n2004-01-01,5\n2004-01-01,6\n", "Rows 2 and 3"),
        (
            with_plan_file,
            "month,cost\n2004-01-01,5\n",
            "not clear what .cost. may stand for.*--column",
        ),
        (with_plan_file, "month,price\n2001-01-01,5\n", "no values from Jan 2004"),
        (with_plan_file, "store,price\nAyr,5\n", "no column of dates"),
        (with_plan_file, "month,price\n2004-01-01,5\n2004-02-01,6\n2004-03-01,half\n", "row 4"),
        (with_stock_file, "store,on_hand\nAyr,5\nBath,1\nAYR,6\n", "Rows 2 and 4"),
        (with_stock_file, "store,on_hand\nHull,5\nAyr,3\n", "does not have.*Hull"),
        (with_stock_file, "region,on_hand\nNorth,5\n", "several series"),
        (with_stock_file, "store,cost\nAyr,5\n", "on_hand"),
        (with_stock_file, "store,on_hand,pack\nAyr,,6\nBath,4,6\n", "missing in row 2"),
        (with_stock_file, "store,on_hand\nAyr,n/a\nBath,4\nDeal,5\n", "missing in row 2"),
        (with_stock_file, "store,on_hand,lead_time\nAyr,5,1.5\n", "whole number"),
        (with_stock_file, "store,on_hand,service\nAyr,5,100\n", "50 to 99.9"),
        (with_override_file, "store,time,override\nAyr,2005-01-01,5\n", "outside the forecast"),
        (with_override_file, "store,time,override\nAyr,2004-01-01,-5\n", "below zero"),
        (with_override_file, "store,time,forecast\nAyr,2004-01-01,5\n", "call it override"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, content, words):
    with pytest.raises(LagwiseError, match=words):
        read(done(opened(PRICED)).analysis, text(content), {})


def test_a_stock_file_reads_the_same_however_it_was_saved(table):
    study = TableStudy(opened(table))
    clean = pd.DataFrame(
        {"store": ["Ayr", "Bath"], "on_hand": [1200.5, 0], "service_level": [90, 99]}
    )
    book = io.BytesIO()
    clean.assign(service_level=[0.9, 0.99]).to_excel(book, index=False, startrow=2)
    typed = "Stock\r\n\r\nSTORE ;On hand;Service level\r\n ayr;1.200,5;90%\r\nBath;0;99%\r\n"
    typed += "Total;1.200,5;\r\n"
    files = [Source("a.xlsx", book.getvalue()), Source("a.csv", typed.encode("utf-16"))]

    for stock in (
        with_stock_file(study.analysis, each, {}).analysis.plan.stock
        for each in [as_file(clean), *files]
    ):
        assert stock.series == (AYR, BATH)
        np.testing.assert_allclose(stock.values.values[:, [0, 4]], [[1200.5, 90], [0, 99]])


@pytest.mark.parametrize("persistence", [0.0, 0.5, 1.0])
def test_the_stock_for_a_lead_time_allows_for_errors_that_go_together(persistence):
    # With shocks of variance 1 that carry on by ψ, the total of h steps has variance Σ(Σψ)².
    psi = persistence ** np.arange(4)
    made = LocationScale(
        pd.RangeIndex(4), Transform(), np.full(4, 50.0), np.sqrt(np.cumsum(psi**2)), psi
    )

    safety = Tabulated.of(made).stock(4, 0.95) - 200

    assert safety == pytest.approx(stats.norm.ppf(0.95) * np.linalg.norm(np.cumsum(psi)), rel=0.08)


def test_orders_follow_overrides_each_items_own_times_and_packs(table):
    study = overriding(opened(table), Override("set", 0, JANUARY, MARCH, "Shut", AYR))
    content = "store,on_hand,on_order,lead_time,pack\nAyr,5,,,\nBath,100,50,2,12\nOban,9000,,,\n"
    analysis = with_stock_file(study.analysis, text(content), {}).analysis

    orders = TableStudy(analysis).orders.set_index("store")

    assert orders.demand["Bath"] == pytest.approx(study.result.of(BATH)["mean"].sum())
    assert orders.demand["Oban"] == pytest.approx(
        study.result.of(("North", "Oban"))["mean"][:2].sum()
    )
    assert orders.order.tolist() == [0, 12 * np.ceil((orders.order_up_to["Bath"] - 150) / 12), 0]
    with pytest.raises(LagwiseError, match="Raise the horizon to 4"):
        _ = TableStudy(analysis.choosing(order_policy=OrderPolicy(3))).orders


def test_the_year_stands_against_the_budget_with_a_chance():
    table = stores(48).assign(budget=400.0)
    table = table.assign(sales=table.sales.where(table.month < "2003-10"))
    sold = table.query("month >= '2003' and region == 'North'").sales.sum()

    def with_north_at(value):
        study = overriding(
            opened(table), Override("set", value, "2003-10-01", "2003-12-01", "x", NORTH)
        )
        return standing(study.result, NORTH, study.roles.budget)

    even = (9600 - sold) / 3
    assert with_north_at(100)[:4] == pytest.approx((2003, 9600, sold, sold + 300))
    assert [with_north_at(even * x).chance for x in (0.5, 1, 2)] == pytest.approx(
        [0, 0.5, 1], abs=0.1
    )


@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_typed_into_the_grid_is_then_shown_there_and_adds_up(seed):
    random, study = np.random.default_rng(seed), done(opened(stores(47)).choosing(horizon=7))
    keys = [TOTAL, NORTH, AYR, ("(all)", "Bath")]
    for _ in range(5):
        key, unit = keys[random.integers(4)], random.choice(["", "quarter"])
        column, value = int(random.integers(2, 5)), int(random.integers(5000, 9000))
        sheet = Worksheet(study, unit)

        study = TableStudy(editing.with_typed_overrides(sheet, key, column, f"{value:,}", ""))

        sheet = Worksheet(study, unit)
        lines = {each.label: each.values for each in sheet.lines(key)}
        assert [lines[name][column] for name in ("Override", "Final")] == pytest.approx([value] * 2)
        total, *series = sheet.cells([TOTAL, *study.collection.spans])
        assert total == pytest.approx(sum(series))
    cleared = editing.with_typed_overrides(sheet, key, -1, "", "")
    assert all(each.series != key for each in cleared.plan.overrides)


@pytest.mark.parametrize(
    ("column", "pasted", "words"),
    [
        (2, "1\t2\n3\t4", "2 rows and 2 columns"),
        (4, "1\t2", "room for 1 period"),
        (0, "1", "already happened"),
        (2, "1\tx", "not a number"),
        (2, "-5000", "below zero"),
        (2, "=-5", "below zero"),
        (2, "10%", "a value or a change"),
    ],
)
def test_a_paste_of_the_wrong_shape_is_refused(table, column, pasted, words):
    study = done(opened(table))

    with pytest.raises(LagwiseError, match=words):
        editing.with_typed_overrides(Worksheet(study), AYR, column, pasted, "")


def test_a_price_typed_for_a_group_makes_a_plan_for_its_series():
    study = done(opened(AHEAD))

    planned = done(editing.with_typed_plan(Worksheet(study), NORTH, "price", 2, "5\t5"))

    is_typed = (AHEAD.region == "North") & AHEAD.month.between(JANUARY, "2004-02")
    means = AHEAD.groupby(["region", "month"]).price.transform("mean")
    rows = AHEAD.assign(price=AHEAD.price.mask(is_typed, AHEAD.price * 5 / means))
    pd.testing.assert_frame_equal(planned.result.table(), done(opened(rows)).result.table())
    assert [run.name for run in planned.runs] == ["My plan", "As in the data file"]


def test_headers_made_of_keys_are_split_and_can_be_joined_again(table):
    wide = table.assign(name=table.region + " / " + table.store).pivot(
        index="month", columns="name", values="sales"
    )

    split = opened(wide.reset_index(), value="South / Bath")

    assert (split.opened, list(TableStudy(split).batch.totals)[:2]) == (BATH, [TOTAL, NORTH])
    assert TableStudy(opening.with_split(split, "Region / Store")).collection.keys == (
        "Region",
        "Store",
    )
    assert opening.with_split(split, "").opened == ("South / Bath",)
    assert (
        SeriesForecast(sent(TableStudy(split)).choosing(opened=AYR)).data.series.tolist()
        == wide["North / Ayr"].tolist()
    )


def test_a_series_is_called_worse_than_the_baseline_only_on_evidence():
    def is_flagged(ratio, horizon):
        return BacktestSums(3, 3 * horizon, median_error=ratio, baseline_error=1).is_clearly_worse

    assert [is_flagged(2.48, 3), is_flagged(1.3, 3), is_flagged(1.3, 12), is_flagged(1.7, 12)] == [
        True,
        False,
        False,
        True,
    ]


def test_a_short_plan_cuts_no_horizon_that_the_data_plan_or_an_override_needs():
    usual, ahead = (open_planner(x, by=KEYS, value="sales", origins=0) for x in (PRICED, AHEAD))
    override = pd.DataFrame({"month": ["2004-06-01"], "store": "Ayr", "override": 100})
    plan = pd.DataFrame({"month": [JANUARY], "price": 7})

    for planner in (ahead, usual.with_overrides(override)):
        assert planner.with_plan(plan).study.horizon == planner.study.horizon > 1
    assert usual.with_plan(plan).study.horizon == 1


def test_a_planned_horizon_does_not_shrink_with_each_update():
    planner = open_planner(AHEAD, by=KEYS, value="sales", origins=0)

    later = planner.update(AHEAD[AHEAD.month == JANUARY].fillna(300))

    assert (planner.study.horizon, later.study.horizon) == (3, 3)


def test_a_plan_may_hold_nothing_but_true_and_false():
    table = PRICED.assign(promo=PRICED.price == 5).drop(columns="price")
    plan = text("month,promo\n2004-01-01,True\n2004-02-01,False\n")

    planned = with_plan_file(opened(table), plan, {}).analysis.plan.drivers

    assert planned.values.values[0][0].tolist() == [1, 0]
