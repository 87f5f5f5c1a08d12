from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lagwise.errors import SpecError
from lagwise.io import ReadChoices
from lagwise.regressors import Driver, Effects
from lagwise.regressors.spec import FutureValue
from lagwise.reporting import tables
from lagwise.sarima.spec import Orders
from lagwise.workspace.choices import Analysis, Question
from lagwise.workspace.entry.typed import levels
from lagwise.workspace.series import attribution
from lagwise.workspace.series.comparison import compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import headline
from lagwise.workspace.series.views import viewed
from lagwise.workspace.storage.saving import from_json, to_json
from tests.simulate import arma, as_source, monthly, seasonal_sales

SALES = seasonal_sales()
WALK = monthly(np.cumsum(arma(0, 200))).rename("balance")
SHOP = Analysis.of(
    as_source(pd.DataFrame({"sales": SALES, "price": monthly(10 + arma(2, 120))})),
    ReadChoices(value="sales"),
    effects=Effects((Driver("price"),), future=(FutureValue(1, "price", "2010-02-01", 11.0),)),
    orders=Orders(0, 1, 0, 1),
)


def half_width(view):
    analysis = Analysis.of(as_source(WALK), forecaster="Naive", question=Question(view=view))
    table = viewed(SeriesForecast(analysis)).table
    return ((table.upper_95 - table.lower_95) / 2 / 1.96 / WALK.diff().std()).to_numpy()


def test_the_bands_of_a_random_walks_changes_and_sums_follow_from_their_variances():
    steps = np.arange(1, 25)

    assert half_width("change") == pytest.approx(np.ones(24), rel=0.08)
    assert half_width("yearly_change") == pytest.approx(np.minimum(steps, 12) ** 0.5, rel=0.08)
    assert half_width("running_total") == pytest.approx(np.cumsum(steps**2) ** 0.5, rel=0.08)


def test_the_headline_of_a_repeated_year_is_that_years_total_and_peak():
    total, peak, change = headline(
        SeriesForecast(Analysis.of(as_source(SALES), forecaster="Seasonal naive", horizon=12))
    )

    assert total.value == f"{SALES['2009'].sum():,.0f}"
    assert peak.label == f"Peak, {SALES['2009'].idxmax():%b} 2010"
    assert change.value[1:] == "0.0%"


@pytest.mark.parametrize("forecaster", ["Recommended", "Your model", "Theta"])
def test_the_components_add_up_to_each_scenarios_line(forecaster):
    study = SeriesForecast(SHOP.choosing(forecaster=forecaster))

    for scenario in (0, 1):
        parts = attribution.components(study.scenarios[scenario])

        assert parts.sum(axis=1).tolist() == pytest.approx(study.distribution(scenario).median)
        assert {"Overrides", "Closures and limits"}.isdisjoint(parts)
        assert ("price (driver)" in parts) == (forecaster != "Theta")


@pytest.mark.parametrize(("value", "questions"), [(10.99, 0), (1099.0, 1), (-50.0, 1)])
def test_a_future_value_far_outside_the_past_is_questioned_once(value, questions):
    future = (*SHOP.model.effects.future, FutureValue(0, "price", "2010-03-01", value))

    assert (
        len(
            attribution.far_out_values(
                SeriesForecast(SHOP.choosing(model=SHOP.model.choosing(future=future)))
            )
        )
        == questions
    )


def test_levels_are_sorted_and_a_decimal_comma_is_refused():
    assert levels("95%; 50 97.5,80") == (50, 80, 95, 97.5)
    with pytest.raises(SpecError, match=r"97\.5"):
        SHOP.choosing(levels=levels("97,5"))


def test_a_file_from_someone_else_names_no_weights():
    own = SHOP.choosing(pretrained="someone/weights", forecaster="Chronos")

    opened = from_json(to_json(own.with_own({("a",): replace(own.usual, d=1)})))

    assert b"someone" not in to_json(opened)
    assert {opened.usual.forecaster, opened.own[0][1].forecaster} == {"Recommended"}


def test_hourly_data_have_daily_peaks_and_last_week_to_beat():
    hours = pd.date_range("2024-01-01", periods=35 * 24, freq="h")
    load = 100 + 50 * (hours.hour == 18) + 30 * (hours.day_of_week < 5) + arma(0, len(hours))
    analysis = Analysis.of(as_source(pd.Series(load, hours)), forecaster="Naive", horizon=48)
    weekly = SeriesForecast(analysis.choosing(forecaster="Weekly naive"))

    peaks = tables.daily_peaks(weekly)
    verdict = compare(SeriesForecast(analysis), with_models=False).verdict

    assert [row[1] for row in peaks.rows(9)[1:]] == ["18:00", "18:00"]
    assert peaks.frame["peak"].tolist() == pytest.approx([180, 180], abs=4)
    assert "less accurate than repeating the same time last week" in verdict.sentence
    assert tables.daily_peaks(SeriesForecast(SHOP)) is None
    assert tables.charted(weekly).rows()[1][0] == "2024-02-05 00:00"
