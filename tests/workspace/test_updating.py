from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError
from lagwise.io import ReadChoices, Source
from lagwise.regressors import Driver, Effects
from lagwise.sarima.spec import Orders
from lagwise.workspace.choices import Analysis, Revision
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.table import review
from lagwise.workspace.updates import updating
from tests.panel.tables import as_file, stores
from tests.simulate import arma, as_source, monthly, seasonal_sales

SALES = seasonal_sales(n=78)
OLD = Analysis.of(as_source(SALES[:72]), orders=Orders(0, 1, 0, 1))


def update(table, old=OLD, **choices):
    reading = replace(old.data.reading, **choices)
    return SeriesForecast(updating.updated(old, as_source(table, "newer.csv"), reading))


@pytest.mark.parametrize(
    ("first", "last"),
    [(0, 78), (72, 78), (6, 78), (71, 73), (72, 73)],
    ids=["all", "latest six", "rolling window", "two rows", "one row"],
)
def test_an_update_keeps_the_history_and_the_model_and_scores_the_forecast(first, last):
    new = update(SALES[first:last])

    assert new.data.series.equals(SALES[: max(last, 72)])
    assert (new.study.model, new.analysis.data.update.revisions) == (
        SeriesForecast(OLD).study.model,
        (),
    )
    assert bool(new.data.reading.decisions) == ((first, last) == (0, 78))  # the file itself is kept
    scored = review.scorecard(new.analysis)
    assert scored.actual.tolist() == SALES[72:last].tolist()
    assert (
        scored.forecast.tolist() == SeriesForecast(OLD).forecast().forecast[: len(scored)].tolist()
    )


def test_a_file_that_skips_months_is_refused_unless_it_shows_them_blank():
    with pytest.raises(LagwiseError, match="skips Jan 2006 to Feb 2006"):
        update(SALES[74:])

    assert update(SALES.drop(SALES.index[72:74])[66:]).data.series.isna().sum() == 2


def test_an_older_file_does_not_undo_revisions_and_the_same_one_changes_nothing():
    revised = update(SALES.mask(SALES.index == "2005-06-01", 300)).analysis

    for older in (SALES[:72], SALES[:75], SALES[:60]):
        with pytest.raises(LagwiseError, match="older"):
            update(older, revised)
    for same in (SeriesForecast(revised).data.series, SeriesForecast(revised).data.series[-5:]):
        assert update(same, revised).analysis is revised


def test_earlier_history_can_be_added():
    late = OLD.choosing(source=as_source(SALES[24:72]))

    new = update(SALES[:30], late)

    assert (new.data.series.equals(SALES[:72]), new.analysis.records.archive) == (True, ())


def test_a_part_filled_month_does_not_replace_a_whole_one(shared):
    def orders(name):
        return Source.from_path(shared / "failing-inputs" / f"orders-{name}.csv")

    monthly_sums = ReadChoices(value="Amount", frequency="monthly", aggregate="sum")
    for choices in (monthly_sums, replace(monthly_sums, keep_partial=True)):
        for newer in ("from-mid-march", "next-quarter"):
            old = Analysis.of(orders("to-march"), choices).automatic()

            series = SeriesForecast(updating.updated(old, orders(newer), choices)).data.series

            assert round(series["2024-03-01"]) == 39_101  # the sum of March's rows
            assert not series["2024-04":].hasnans


def test_a_blank_erases_nothing():
    assert update(SALES.mask(SALES.index == "2001-01-01")).data.series.equals(SALES)


def test_an_end_date_stays_and_revisions_past_it_are_listed():
    revised = SALES.mask(SALES.index == "2005-06-01", 1.5)

    new = update(revised, OLD.choosing(end="2004"))

    assert new.data.series.index[-1] == pd.Timestamp("2004-12-01")
    assert new.analysis.data.update.revisions == (Revision("2005-06-01", SALES["2005-06-01"], 1.5),)


def test_drivers_are_merged_too():
    table = pd.DataFrame({"sales": SALES, "price": monthly(arma(1, 90))})
    effects = Effects((Driver("price"),))
    old = OLD.choosing(source=as_source(table[:72]), reading=ReadChoices(value="sales"))

    new = update(table[72:], old.choosing(effects=effects))

    assert new.data.reading.columns.price.tolist() == pytest.approx(table.price.tolist())
    with pytest.raises(LagwiseError, match="lacks price"):
        update(SALES, old.choosing(effects=effects))


def test_a_renamed_column_and_a_small_revision_of_everything_are_the_same_series():
    assert update(SALES.to_frame("revenue")).data.name == "revenue"
    assert len(update(SALES * 1.01).analysis.data.update.revisions) == 72


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (SALES[72:].to_frame("costs"), "is of sales, and newer.csv was read as costs"),
        ((SALES * 0.99).to_frame("costs"), "was read as costs"),
        (seasonal_sales(1, 78) * 1.4, "differ widely"),
        (SALES[72:] / 30, "another unit or total"),
        (SALES.resample("QS").sum(), "is monthly and newer.csv is quarterly"),
    ],
    ids=["column", "similar column", "store", "averages", "frequency"],
)
def test_another_series_is_refused(table, words):
    with pytest.raises(LagwiseError, match=words):
        update(table)


@pytest.mark.parametrize("first", ["2021-01-30", "2021-01-03"], ids=["ends", "starts"])
@pytest.mark.parametrize("rows", [1, 2, 4])
def test_fiscal_months_that_come_a_few_at_a_time_keep_their_months(first, rows):
    # Both date January 2021 of a 4-4-5 year that begins on Sunday 3 January.
    weeks = np.cumsum([0, *([4, 5, 4] if first.endswith("30") else [4, 4, 5]) * 12])[:36]
    sales = SALES[:36].set_axis(pd.Timestamp(first) + pd.to_timedelta(7 * weeks, "D"))
    analysis = Analysis.of(as_source(sales[:28]), orders=Orders())

    for at in range(28, 36, rows):
        analysis = update(sales[at : at + rows], analysis).analysis

    merged = SeriesForecast(analysis).data.series
    assert merged.index.equals(pd.date_range("2021-01", "2023-12", freq="MS"))
    assert merged.tolist() == pytest.approx(sales.tolist())


def test_weeks_that_start_on_another_day_are_refused():
    weeks = pd.Series(arma(0, 40), pd.date_range("2024-01-01", periods=40, freq="W-MON"))

    with pytest.raises(LagwiseError, match="fall between"):
        update(weeks.shift(3, "D"), Analysis.of(as_source(weeks), orders=Orders()))


def test_a_forecast_of_totals_is_not_scored_against_averages():
    days = pd.Series(100 + arma(0, 1096), pd.date_range("2020", periods=1096))
    totals = ReadChoices(frequency="monthly", aggregate="sum")
    new = update(days, Analysis.of(as_source(days[:"2022-06"]), totals, orders=Orders()))

    with pytest.raises(LagwiseError, match="other values"):
        updating.reread_as(new.analysis, replace(totals, aggregate="mean"))
    assert updating.reread_as(new.analysis, replace(totals, decimal=".")).data.update


@pytest.mark.parametrize("dates", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b-%y", "%Y%m", "%YM%m"])
def test_month_after_month_comes_in_one_row_that_is_read_like_the_first_file(dates):
    def file(part):
        table = pd.DataFrame(
            {"Month": part.index.strftime(dates), "sales": part, "costs": part / 2}
        )
        return Source("sales.csv", table.to_csv(index=False, sep=";").encode())

    analysis = OLD.choosing(source=file(SALES[:72]), reading=ReadChoices(value="sales"))
    for at in (72, 73, 74):
        analysis = updating.updated(analysis, file(SALES[at : at + 1]), analysis.data.reading)

    assert SeriesForecast(analysis).data.series.equals(SALES[:75])


def test_one_more_week_keeps_its_weekday():
    weeks = pd.Series(50 + arma(0, 41), pd.date_range("2024-01-05", periods=41, freq="W-FRI"))
    weeks = weeks.round(2).rename("sales")

    new = update(weeks[40:], Analysis.of(as_source(weeks[:40]), orders=Orders()))

    assert new.data.series.equals(weeks)


def test_a_month_of_days_is_added_only_if_it_is_whole():
    days = pd.Series(100 + arma(0, 1096), pd.date_range("2020", periods=1096)).round()
    totals = ReadChoices(frequency="monthly", aggregate="sum")
    old = Analysis.of(as_source(days[:"2022-06"]), totals, orders=Orders())

    for last in ("2022-07-31", "2022-08-20"):
        assert update(days["2022-07":last], old).data.series["2022-07":].tolist() == [
            days["2022-07"].sum()
        ]
    begun = update(days["2022-07":"2022-07-20"], old).analysis
    assert (begun.data.update.unfinished, begun.records.archive) == ("2022-07-01", ())
    assert update(days["2022-07-21":"2022-07"], begun).data.series["2022-06":].tolist() == [
        days["2022-06"].sum(),
        days["2022-07"].sum(),
    ]


@pytest.mark.parametrize("months", [1, 4])
def test_a_total_over_stores_is_not_continued_without_one_of_them(months):
    table = stores(48 + months)
    is_new = table.month >= "2004"
    old = Analysis.of(as_file(table[~is_new]), ReadChoices(aggregate="sum"), orders=Orders())

    new = updating.updated(old, as_file(table[is_new]), old.data.reading)

    assert SeriesForecast(new).data.series.tolist() == pytest.approx(
        table.groupby("month").sales.sum()
    )
    with pytest.raises(LagwiseError, match="combines 4 series"):
        updating.updated(old, as_file(table[is_new & (table.store != "Ayr")]), old.data.reading)


def test_one_row_may_stand_under_a_title():
    row = Source("next.csv", b"Sales report\n\nMonth,sales\n2006-01-01,150\n")

    assert (
        SeriesForecast(updating.updated(OLD, row, OLD.data.reading)).data.series["2006-01-01"]
        == 150
    )


def test_values_without_dates_do_not_overwrite_the_first_ones():
    def file(part):
        return Source("sales.csv", part.rename("sales").to_csv(index=False).encode())

    old = Analysis.of(file(SALES[:72]), orders=Orders())

    with pytest.raises(LagwiseError, match="no dates"):
        updating.updated(old, file(SALES[72:74]), ReadChoices())


def test_hours_go_on_across_the_first_clock_change():
    hours = pd.date_range("2024-10-24", periods=90, freq="h", tz="Europe/Berlin")
    load = pd.Series(50 + arma(0, 90), hours).round(2)

    new = update(load[60:], Analysis.of(as_source(load[:60]), horizon=3).automatic())

    assert new.data.series.index.tz_convert("UTC").tolist() == hours.tz_convert("UTC").tolist()
    assert review.scorecard(new.analysis).actual.tolist() == load[60:63].tolist()
