from dataclasses import replace

import pandas as pd
import pytest

from lagwise import LagwiseError
from lagwise.io import ReadChoices
from lagwise.regressors import Driver, Effects
from lagwise.sarima.spec import Orders
from lagwise.workspace import updating
from lagwise.workspace.choices import Analysis, Revision
from lagwise.workspace.study import Study
from tests.simulate import arma, as_source, monthly, seasonal_sales

SALES = seasonal_sales(n=78)
OLD = Analysis(as_source(SALES[:72]), orders=Orders(0, 1, 0, 1))


def update(table, old=OLD, **choices):
    reading = replace(old.reading, **choices)
    return Study(updating.updated(Study(old), as_source(table, "newer.csv"), reading))


@pytest.mark.parametrize(
    ("first", "last"),
    [(0, 78), (72, 78), (6, 78), (0, 60), (71, 73)],
    ids=["all", "latest six", "rolling window", "older file", "two rows"],
)
def test_an_update_keeps_the_history_and_the_model_and_scores_the_forecast(first, last):
    new = update(SALES[first:last])

    assert new.data.series.equals(SALES[: max(last, 72)])
    assert (new.model, new.analysis.update.revisions) == (Study(OLD).model, ())
    assert bool(new.data.reading.decisions) == ((first, last) == (0, 78))  # the file itself is kept
    scored = updating.scorecard(new, new.analysis.update)
    assert scored.actual.tolist() == SALES[72:last].tolist()
    assert scored.forecast.tolist() == Study(OLD).forecast().forecast[: len(scored)].tolist()


def test_months_between_the_files_stay_gaps_and_a_blank_erases_nothing():
    assert update(SALES[74:]).data.series.isna().sum() == 2
    assert update(SALES.mask(SALES.index == "2001-01-01")).data.series.equals(SALES)


def test_an_end_date_stays_and_revisions_past_it_are_listed():
    revised = SALES.mask(SALES.index == "2005-06-01", 1.5)

    new = update(revised, replace(OLD, end="2004"))

    assert new.data.series.index[-1] == pd.Timestamp("2004-12-01")
    assert new.analysis.update.revisions == (Revision("2005-06-01", SALES["2005-06-01"], 1.5),)


def test_drivers_are_merged_too():
    table = pd.DataFrame({"sales": SALES, "price": monthly(arma(1, 90))})
    effects = Effects((Driver("price"),))
    old = replace(OLD, source=as_source(table[:72]), reading=ReadChoices(value="sales"))

    new = update(table[72:], replace(old, effects=effects))

    assert new.data.reading.columns.price.tolist() == pytest.approx(table.price.tolist())
    with pytest.raises(LagwiseError, match="lacks the driver price"):
        update(SALES, replace(old, effects=effects))


def test_a_renamed_column_and_a_small_revision_of_everything_are_the_same_series():
    assert update(SALES.to_frame("revenue")).name == "revenue"
    assert len(update(SALES * 1.01).analysis.update.revisions) == 72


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


def test_weeks_that_start_on_another_day_are_refused():
    weeks = pd.Series(arma(0, 40), pd.date_range("2024-01-01", periods=40, freq="W-MON"))

    with pytest.raises(LagwiseError, match="fall between"):
        update(weeks.shift(3, "D"), Analysis(as_source(weeks), orders=Orders()))


def test_a_forecast_of_totals_is_not_scored_against_averages():
    days = pd.Series(100 + arma(0, 1096), pd.date_range("2020", periods=1096))
    totals = ReadChoices(frequency="monthly", aggregate="sum")
    new = update(days, Analysis(as_source(days[:"2022-06"]), totals, orders=Orders()))

    assert updating.reread_as(new, replace(totals, aggregate="mean")).update is None
    assert updating.reread_as(new, replace(totals, decimal=".")).update
