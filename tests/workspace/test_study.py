import json

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, fit
from lagwise.core.transform import Transform
from lagwise.io import ReadChoices, Source
from lagwise.regressors import Calendar, Driver, Effects, FutureValue, Season
from lagwise.reporting.charts.thinning import kept_points
from lagwise.sarima.candidates import Ranges
from lagwise.sarima.spec import Orders
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.attribution import components
from lagwise.workspace.series.comparison import compare
from lagwise.workspace.series.forecast import SeriesForecast
from tests.simulate import arma, as_source, monthly, seasonal_sales, shop

SALES = seasonal_sales()


@pytest.mark.parametrize(("points", "held_out"), [(144, 29), (2000, 240), (30, 0), (15, 0)])
def test_the_default_holdout_is_a_fifth_within_limits(points, held_out):
    assert (
        SeriesForecast(Analysis.of(as_source(seasonal_sales(n=points)))).study.holdout == held_out
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_holdouts_forecast_comes_from_choices_that_never_saw_it(seed):
    rng, series = (
        np.random.default_rng(seed),
        shop(900, seed)[0] if seed % 2 else seasonal_sales(seed),
    )
    changed, chosen = (
        series.copy(),
        {"holdout": 24, "ranges": Ranges((0, 1), (0, 1), (0, 1), (0, 1))},
    )
    changed.iloc[-24:] *= rng.uniform(0.2, 5, 24)
    changed.iloc[-rng.integers(2, 24)] *= rng.choice([0, -1])

    one, other = (
        SeriesForecast(Analysis.of(as_source(each), **chosen)) for each in (series, changed)
    )

    assert one.study.trained.model == other.study.trained.model
    pd.testing.assert_frame_equal(one.study.held_out, other.study.held_out)
    assert np.isfinite(other.forecast().to_numpy()).all()


def test_four_times_next_knows_christmas_in_madrid(shared):
    riders = pd.read_csv(shared / "field" / "madrid-transport.csv", index_col=0, parse_dates=True)

    study = SeriesForecast(Analysis.of(as_source(riders["metro"]), horizon=28))

    last_year = riders["metro"]["2023-12-25"]
    assert study.forecast().forecast["2024-12-25"] == pytest.approx(last_year, rel=0.35)


def test_the_future_comes_from_a_refit_on_all_the_data():
    chosen = {"transform": Transform(0.0), "d": 0, "D": 1, "orders": Orders(1, 0, 0, 1, True)}

    study = SeriesForecast(Analysis.of(as_source(SALES), **chosen, textbook_bands=True))

    expected = fit(SALES, (1, 0, 0), (0, 1, 1), log=True, constant=True).forecast(24)
    assert study.forecast()[expected.columns].to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize(
    "choices", [{}, {"textbook_bands": True}, {"forecaster": "Recommended"}], ids=str
)
def test_a_series_that_never_goes_below_zero_gets_no_negative_band(choices):
    falling = monthly(np.linspace(60, 3, 40) + np.abs(arma(0, 40)))

    table = SeriesForecast(
        Analysis.of(as_source(falling), transform=Transform(), **choices)
    ).forecast()

    assert table.min().min() >= 0
    assert table.lower_95.iloc[-1] < 3


def test_the_holdout_is_forecast_with_the_holidays_that_the_training_fit_has():
    # Only with the hold-out are spring's holidays seen in three years, and so stand alone.
    sales, effects = shop(900)[0], Effects(calendar=Calendar(country="US"))
    chosen = {"holdout": 180, "orders": Orders(q=1), "effects": effects}
    whole = SeriesForecast(Analysis.of(as_source(sales), d=1, D=0, transform=Transform(), **chosen))
    cut = SeriesForecast(whole.analysis.choosing(end=str(sales.index[-181].date()), horizon=180))

    expected = cut.forecast().forecast.to_numpy()
    assert whole.study.held_out.forecast.to_numpy() == pytest.approx(expected, rel=1e-4)
    refitted = whole.study.split.refitted_forecast(whole.study.final.estimate)
    assert refitted.to_numpy() == pytest.approx(expected, rel=1e-3)


def test_the_components_add_up_where_a_sarima_learns_from_the_latest_points_alone():
    effects = Effects(seasons=(Season(365.25, 1),))
    study = SeriesForecast(
        Analysis.of(as_source(shop(5600)[0]), orders=Orders(q=1), effects=effects)
    )

    assert len(study.study.stage.series) < 5000
    assert components(study).sum(axis=1).to_numpy() == pytest.approx(study.distribution().median)


@pytest.mark.parametrize(("months", "highest"), [(28, 0), (36, 1), (60, 2)])
def test_seasonal_terms_are_searched_only_with_enough_points_a_season_apart(months, highest):
    ranges = SeriesForecast(
        Analysis.of(as_source(seasonal_sales(n=months)), holdout=0, d=0, D=1)
    ).study.ranges

    assert ranges.P == ranges.Q == (0, highest)


def test_typing_a_future_value_does_not_restart_the_search():
    source = as_source(pd.DataFrame({"sales": SALES, "price": arma(1, 120)}))
    before = Analysis.of(source, ReadChoices(value="sales"), effects=Effects((Driver("price"),)))

    after = before.choosing(
        model=before.model.choosing(future=(FutureValue(0, "price", "2010-01-01", 1.0),))
    )

    assert SeriesForecast(after).study.job is SeriesForecast(before).study.job


def test_the_horizon_ends_where_the_files_driver_values_do():
    source = as_source(pd.DataFrame({"sales": SALES, "price": monthly(arma(1, 125))}))
    effects = Effects((Driver("price", lag=2),))

    study = SeriesForecast(Analysis.of(source, ReadChoices(value="sales"), effects=effects))

    assert len(study.forecast()) == 5 + 2


def test_a_search_goes_on_until_its_last_watcher_leaves():
    job = SeriesForecast(
        Analysis.of(as_source(seasonal_sales(7, 600)), ranges=Ranges((0, 5), (0, 5)))
    ).study.job
    job.watch("one")
    job.watch("other")

    job.leave("one")
    assert not job.search.stop
    job.leave("other")
    assert job.search.stop

    assert job.winner in job.search.ranked()
    assert len(job.search.ranked()) == job.search.progress[1]


def test_every_hard_case_gives_a_forecast_or_a_refusal_in_the_app(shared):
    refused = set()
    for case in json.loads((shared / "hard-cases" / "cases.json").read_text()):
        source = Source.from_path(shared / "hard-cases" / case["file"])
        study = SeriesForecast(Analysis.of(source, ReadChoices(value="value"), horizon=3))
        try:
            assert np.isfinite(study.forecast().to_numpy()).all(), case["name"]
            assert compare(study).verdict.sentence
        except LagwiseError:
            refused.add(case["name"])

    assert refused == {"constant-series", "exact-line-and-season"}


@pytest.mark.parametrize(
    ("end", "last"), [("2005", "2005-12"), ("2005-03", "2005-03"), ("2005-03-30", "2005-03")]
)
def test_a_range_that_ends_in_a_year_includes_all_of_it(end, last):
    assert SeriesForecast(Analysis.of(as_source(SALES), end=end)).data.series.index[
        -1
    ] == pd.Timestamp(last)


def test_under_two_seasons_get_no_seasonal_terms_and_a_verdict_that_matches_its_table():
    study = SeriesForecast(Analysis.of(as_source(SALES[:16])))

    found = compare(study)

    assert not study.study.model.is_seasonal
    (origins,) = {each.n_origins for each in found.backtests.values()}
    assert found.verdict.sentence.startswith((f"Over {origins} past", "There is too little"))


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"holdout": 118}, "too few to learn from"),
        ({"start": "2005", "end": "2001"}, "ends before it starts"),
        ({"start": "soon"}, "cannot be read as a time"),
        ({"period": 500}, "longer than the series"),
        ({"horizon": 10**6}, "limit is 10,000"),
    ],
)
def test_an_impossible_choice_is_refused(choices, words):
    with pytest.raises(LagwiseError, match=words):
        SeriesForecast(Analysis.of(as_source(SALES)).choosing(**choices)).study.check()


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_the_ends_and_both_extremes(seed):
    values = arma(seed, 10_000 + 997 * seed, [0.9])
    values[500:900] = np.nan

    kept = kept_points(values)

    assert len(kept) <= 2002
    assert {0, len(values) - 1, np.nanargmax(values), np.nanargmin(values)} <= set(kept)
    assert np.isnan(values[kept]).any()


def test_a_driver_that_first_moves_in_the_holdout_is_left_out_of_the_training_fit_alone():
    law = (np.arange(120) >= 110) * 1
    table = pd.DataFrame({"sales": SALES * (1 - 0.2 * law), "law": law})
    chosen = {"effects": Effects((Driver("law"),)), "transform": Transform(0), "holdout": 24}

    study = SeriesForecast(
        Analysis.of(as_source(table), ReadChoices(value="sales"), **chosen)
    ).study

    assert "law" not in study.trained.coefficients
    assert study.final.coefficients["law"] == pytest.approx(np.log(0.8), abs=0.05)
