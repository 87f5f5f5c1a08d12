"""The table as the app holds it: choices on single series, overrides, saving and next month."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lagwise import LagwiseError, forecast_many
from lagwise.box_jenkins.forecaster import OWN_MODEL
from lagwise.io import AmbiguousError
from lagwise.panel.overrides import Override
from lagwise.regressors import Calendar, Driver, Effects
from lagwise.reporting.report import report
from lagwise.reporting.workbook import workbook
from lagwise.sarima.spec import Orders
from lagwise.workspace.choices import Analysis
from lagwise.workspace.entry.overriding import typed_overrides
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.saving import to_json
from lagwise.workspace.table import opening, review
from lagwise.workspace.table.overview import overview
from lagwise.workspace.table.study import TableStudy
from tests.panel.tables import as_file, assert_adds_up, stores
from tests.planning.studies import (
    AYR,
    BATH,
    FEBRUARY,
    JANUARY,
    NORTH,
    TOTAL,
    done,
    merged,
    opened,
    overriding,
    sent,
)
from tests.simulate import as_source, seasonal_sales


def test_the_app_gives_forecast_manys_numbers(table):
    made = done(opened(table)).result.table().drop(columns="median")

    pd.testing.assert_frame_equal(made, forecast_many(table, 3, totals=True))


def test_choices_made_in_the_five_steps_return_to_the_table_and_move_no_other_series(table):
    before = opened(table).choosing(totals=False)
    chosen = before.choosing(opened=BATH).choosing(forecaster=OWN_MODEL, orders=Orders(1, 0, 0, 1))
    away = opening.reopened(chosen, replace(chosen.data.reading, where={"store": "Oban"}))

    made = done(away).result

    assert made.of(BATH).to_numpy() == pytest.approx(
        SeriesForecast(chosen).forecast().to_numpy(), 1e-4
    )
    assert made.of(AYR).equals(done(before).result.of(AYR))
    assert (away.model.orders, away.choosing(opened=BATH).model) == (None, chosen.model)
    assert not TableStudy(away.with_own({BATH: away.usual})).own
    summed = done(away.choosing(totals=True)).result
    assert summed.of(AYR).equals(done(opened(table)).result.of(AYR))
    assert_adds_up(summed.table())


def test_other_visitors_tables_do_not_push_out_one_that_is_in_use(table):
    study = done(opened(table))

    for n in range(5):
        TableStudy(study.analysis.choosing(horizon=5 + n))
        TableStudy(opened(stores(20 + n)))

    assert not TableStudy(study.analysis).pending


def test_a_setting_of_the_table_reaches_the_series_in_focus(table):
    effects = Effects(calendar=Calendar("GB"))

    changed = opened(table).choosing(lags=10)
    changed = changed.with_usual(effects=effects, own_calendar=True)

    assert (changed.model.effects, changed.model.lags, TableStudy(changed).own) == (
        effects,
        10,
        set(),
    )


def test_each_column_of_a_wide_table_opens_before_and_after_saving(table):
    wide = table.pivot(index="month", columns="store", values="sales").reset_index()
    analysis = opened(wide, value="Oban")

    for each in (analysis, sent(TableStudy(analysis))):
        assert (
            SeriesForecast(each.choosing(opened=("Deal",))).data.series.tolist()
            == wide.Deal.tolist()
        )


def test_totals_follow_overrides_and_the_statistical_forecast_stays(table):
    analysis = opened(table)
    plain = done(analysis).result

    made = overriding(
        analysis,
        Override("scale", 1.5, JANUARY, FEBRUARY, "Promotion", BATH),
        Override("set", 1000, FEBRUARY, FEBRUARY, "Contract", NORTH),
    ).result

    assert (made.of(BATH).forecast / plain.of(BATH).forecast).tolist() == pytest.approx(
        [1.5, 1.5, 1]
    )
    assert made.of(NORTH).forecast[FEBRUARY] == pytest.approx(1000)
    shares = [(each.of(AYR) / each.of(NORTH)).forecast[FEBRUARY] for each in (made, plain)]
    assert shares[0] == pytest.approx(shares[1])
    assert made.table().statistical.tolist() == pytest.approx(plain.table().forecast.tolist())
    assert_adds_up(made.table())


@pytest.mark.parametrize("seed", range(8))
def test_any_overrides_leave_a_table_that_adds_up_and_the_last_one_holds(table, seed):
    random, analysis = np.random.default_rng(seed), opened(table)
    nodes = TableStudy(analysis).batch.nodes
    overrides = [
        Override(
            kind,
            float(random.choice([0, 0.5, 3])),
            JANUARY,
            FEBRUARY,
            "x",
            nodes[random.integers(7)],
        )
        for kind in [*random.choice(["set", "scale"], 4), "set"]
    ]

    made = overriding(analysis, *overrides).result

    assert_adds_up(made.table())
    assert made.of(overrides[-1].series).forecast[JANUARY] == pytest.approx(overrides[-1].value)
    ordered = made.table()[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]].to_numpy()
    assert (np.diff(ordered, prepend=0) >= 0).all()


def test_the_saved_file_gives_the_same_table_from_only_what_it_uses():
    table = stores().assign(margin=0.987654, price=np.random.default_rng(0).integers(5, 9, 192))
    table.loc[table.store == "Deal", "price"] = 123456
    analysis = opened(table).choosing(effects=Effects((Driver("price"),)))
    study = overriding(
        analysis.choosing(opened=BATH), Override("scale", 2, JANUARY, JANUARY, "x", TOTAL)
    )

    received = sent(study)

    pd.testing.assert_frame_equal(
        done(received.choosing(stored=None)).result.table(), study.result.table()
    )
    assert not any(
        each in received.data.source.content for each in (b"margin", b"987654", b"123456")
    )
    assert b"Ayr" not in to_json(sent(TableStudy(opening.alone(study.analysis))))


@pytest.mark.parametrize("months", [2, 6, 50])
def test_next_months_file_is_merged_and_scores_the_overrides(table, months):
    later = stores(50)
    later.loc[(later.store == "Bath") & (later.month >= JANUARY), "sales"] *= 1.5
    study = overriding(
        opened(table),
        Override("scale", 1.5, JANUARY, "2004-03-01", "Promotion", BATH),
        Override("scale", 0.5, FEBRUARY, FEBRUARY, "Strike", NORTH),
    )
    newer = as_file(later.groupby("store").tail(months), "next.csv")

    after = TableStudy(sent(TableStudy(merged(study, newer))))

    expected = later[later.store == "Bath"].set_index("month").sales
    np.testing.assert_allclose(after.collection.series(BATH), expected)
    outcomes = {x.overrides[0].reason: x.outcome for x in review.value_added(after)}
    assert outcomes == {"Promotion": "Helped", "Strike": "Hurt"}
    assert [each.reason for each in after.analysis.plan.overrides] == ["Promotion"]
    assert SeriesForecast(after.analysis).data.series.index[-1] == pd.Timestamp(FEBRUARY)


def test_a_file_of_other_values_is_not_merged(table):
    study = TableStudy(opened(table))

    for other in (table.assign(sales=table.sales * 40), table.assign(store=table.store + "x")):
        with pytest.raises(LagwiseError, match="new analysis"):
            merged(study, other)


def test_a_ledgers_quiet_series_is_zero_after_a_merge():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        np.random.default_rng(0).integers(0, 1460, 900), "D"
    )
    orders = pd.DataFrame(
        {"date": days, "part": np.resize(["bolt", "nut"], len(days)), "qty": 4}
    ).reset_index(names="order id")
    old, new = orders[orders.date < "2023-09"], orders[orders.date >= "2023-09"]
    study = TableStudy(opened(old, where={"part": "nut"}, aggregate="sum", frequency="monthly"))

    nuts = new[new.part == "nut"]
    late = nuts[nuts.date >= "2023-09-25"]  # a longer pause than either file shows

    after = merged(study, nuts)

    with pytest.raises(AmbiguousError, match="only late"):
        merged(study, late)
    assert TableStudy(after).collection.series(("bolt",))["2023-09":].tolist() == [0] * 4


def test_a_single_series_is_overridden_and_scored_too():
    sales = seasonal_sales(n=50)
    plain = SeriesForecast(Analysis.of(as_source(sales[:48]), horizon=3).automatic())
    fields = {"amount": "+50 %", "first": "Feb 2004", "last": "", "reason": "Ad"}
    study = SeriesForecast(plain.analysis.choosing(overrides=typed_overrides(plain, fields)))

    table = study.forecast()
    after = merged(study, as_source(sales[-6:]))

    assert (table.upper_80 / plain.forecast().upper_80).tolist() == pytest.approx([1, 1.5, 1])
    assert table.statistical.tolist() == plain.forecast().forecast.tolist()
    (score,) = review.value_added(TableStudy(after))
    assert score.overridden == pytest.approx(table.forecast[FEBRUARY] - sales[FEBRUARY])
    assert (score.outcome, after.plan.overrides) == ("Hurt", ())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"amount": "lots"}, "not a number"),
        ({"amount": "-120%"}, "more than 100%"),
        ({"amount": "=-1"}, "below zero"),
        ({"last": "2004"}, "lengthen the horizon"),
        ({"first": "Dec 2003"}, "runs from 2004-01-01"),
        ({"first": "Mar 2004", "last": "Jan 2004"}, "Swap"),
        ({"amount": "5%"}, "a value or a change"),
    ],
)
def test_a_mistyped_override_is_refused(changes, words):
    fields = {"amount": "5", "first": JANUARY, "last": "", "reason": "Ad"}

    with pytest.raises(LagwiseError, match=words):
        typed_overrides(
            SeriesForecast(Analysis.of(as_source(seasonal_sales(n=48)), horizon=3)),
            fields | changes,
        )


def test_the_workbook_and_report_hold_it_all_and_text_stays_text():
    name, reason = "=1+<i>1", "{=SUM(1)}<script>"
    table = stores(**{name: seasonal_sales(7, 48)[-8:], "New": -seasonal_sales(7, 48)[-1:]})
    study = overriding(opened(table), Override("set", 5, JANUARY, JANUARY, reason, ("South", name)))

    content, page = workbook(study.analysis), report(study.analysis).partition("</main>")[0]

    sheets = pd.read_excel(io.BytesIO(content), None, engine="openpyxl")
    assert list(sheets) == ["Forecast", "Wide", "Exceptions", "Overrides", "Accuracy", "Notes"]
    assert sheets["Wide"].set_index("store").loc[name, "Jan 2004"] == 5
    assert sheets["Accuracy"].set_index("store").needs_a_look["New"] == "Failed"
    assert sheets["Overrides"].reason.tolist() == [reason]
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert ("<i>" in page, "<script>" in page, "It leaves out South, New" in page) == (
        False,
        False,
        True,
    )


def test_the_change_on_last_year_is_on_the_same_months(table):
    study = done(opened(table))
    last_year = table[table.month.between("2003-01-01", "2003-03-01")].sales.sum()

    total = overview(study).row(TOTAL)

    assert total.change_on_last_year == pytest.approx(
        study.result.of(TOTAL).forecast.sum() / last_year - 1
    )


@pytest.mark.parametrize("is_wide", [False, True])
def test_a_file_with_just_the_newest_month_is_merged(is_wide):
    def laid_out(rows):
        rows = (
            rows.pivot(index="month", columns="store", values="sales").reset_index()
            if is_wide
            else rows
        )
        return rows.assign(month=rows.month.dt.strftime("%d/%m/%Y"))

    table = stores(50)
    analysis = opened(
        laid_out(table[table.month < JANUARY]), **({"value": "Ayr"} if is_wide else {})
    )

    for month in (JANUARY, FEBRUARY):
        newer = as_file(laid_out(table[table.month == month]), f"{month}.csv")
        analysis = merged(TableStudy(analysis), newer)

    series = TableStudy(analysis).collection.series(BATH[is_wide:])
    assert series.tolist() == pytest.approx(table[table.store == "Bath"].sales.tolist())


def test_a_ledger_is_split_by_other_columns():
    random = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 731, 2000), "D")
    names = {"part": random.choice(list("ABC"), 2000), "shop": random.choice(["X", "Y"], 2000)}
    orders = pd.DataFrame({"date": days, **names, "units": random.integers(1, 9, 2000)})
    by_part = opened(orders, aggregate="sum", frequency="monthly")

    both = opening.with_key_toggled(by_part, "shop")
    by_shop = opening.with_key_toggled(both, "part")

    assert [each.data.keys for each in (by_part, both, by_shop)] == [
        ("part",),
        ("shop", "part"),
        ("shop",),
    ]
    for each, key in ((both, ("Y", "B")), (by_shop, ("X",))):
        expected = (
            orders.groupby(list(each.data.keys))
            .get_group(key)
            .resample("MS", on="date")
            .units.sum()
        )
        assert TableStudy(each).collection.series(key).tolist() == expected.tolist()
        assert SeriesForecast(each.choosing(opened=key)).data.series.tolist() == expected.tolist()
    with pytest.raises(LagwiseError, match="at least one"):
        opening.with_key_toggled(by_shop, "shop")


def test_stores_are_summed_when_their_key_is_dropped(table):
    regions = TableStudy(opening.with_key_toggled(opened(table), "store")).collection

    expected = table[table.region == "North"].groupby("month").sales.sum()
    assert regions.series(("North",)).tolist() == pytest.approx(expected.tolist())


def test_prices_are_not_totalled(table):
    prices = opened(table.rename(columns={"sales": "price"}), where={"store": "Ayr"})

    assert not TableStudy(prices).batch.totals
