import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, fit
from lagwise.core.distribution import ForecastDistribution
from lagwise.core.frequency import frequency_named
from lagwise.core.series import future_index
from lagwise.core.transform import Transform
from lagwise.io import ReadChoices, Source
from lagwise.regressors import Driver, Effects, FutureValue
from lagwise.reporting.charts.thinning import kept_points
from lagwise.sarima.spec import Orders
from lagwise.workspace import updating
from lagwise.workspace.choices import Analysis, Question, Ranges
from lagwise.workspace.comparison import compare
from lagwise.workspace.study import Study
from lagwise.workspace.totals import Totals
from tests.simulate import arma, as_source, monthly, seasonal_sales

SALES = seasonal_sales()


@pytest.mark.parametrize(("points", "held_out"), [(144, 29), (2000, 240), (30, 0), (15, 0)])
def test_the_default_holdout_is_a_fifth_within_limits(points, held_out):
    assert Study(Analysis(as_source(seasonal_sales(n=points)))).holdout == held_out


def test_steps_two_to_four_never_see_the_holdout():
    changed = SALES.copy()
    changed.iloc[-24:] *= np.random.default_rng(0).uniform(0.2, 5, 24)

    one, other = (Study(Analysis(as_source(series))) for series in (SALES, changed))

    assert (one.trail, one.model) == (other.trail, other.model)
    pd.testing.assert_frame_equal(one.job.search.table(), other.job.search.table())


def test_the_future_comes_from_a_refit_on_all_the_data():
    chosen = {"transform": Transform(0.0), "d": 0, "D": 1, "orders": Orders(1, 0, 0, 1, True)}

    study = Study(Analysis(as_source(SALES), **chosen, textbook_bands=True))

    expected = fit(SALES, (1, 0, 0), (0, 1, 1), log=True, constant=True).forecast(24)
    assert study.forecast().to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("choices", [{}, {"textbook_bands": True}, {"recommended": True}], ids=str)
def test_a_series_that_never_goes_below_zero_gets_no_negative_band(choices):
    falling = monthly(np.linspace(60, 3, 40) + np.abs(arma(0, 40)))

    table = Study(Analysis(as_source(falling), transform=Transform(), **choices)).forecast()

    assert table.min().min() >= 0
    assert table.lower_95.iloc[-1] < 3


def test_typing_a_future_value_does_not_restart_the_search():
    source = as_source(pd.DataFrame({"sales": SALES, "price": arma(1, 120)}))
    before = Analysis(source, ReadChoices(value="sales"), effects=Effects((Driver("price"),)))

    after = before.with_effects(future=(FutureValue(0, "price", "2010-01-01", 1.0),))

    assert Study(after).job is Study(before).job


def test_the_horizon_ends_where_the_files_driver_values_do():
    source = as_source(pd.DataFrame({"sales": SALES, "price": monthly(arma(1, 125))}))
    effects = Effects((Driver("price", lag=2),))

    study = Study(Analysis(source, ReadChoices(value="sales"), effects=effects))

    assert len(study.forecast()) == 5 + 2


def test_a_search_goes_on_until_its_last_watcher_leaves():
    job = Study(Analysis(as_source(seasonal_sales(7, 600)), ranges=Ranges((0, 5), (0, 5)))).job
    job.watch("one")
    job.watch("other")

    job.leave("one")
    assert not job.search.stop
    job.leave("other")
    assert job.search.stop

    assert job.winner is job.search.ranked()[0]
    assert len(job.search.ranked()) == job.search.progress[1]


def test_every_hard_case_gives_a_forecast_or_a_refusal_in_the_app(shared):
    refused = set()
    for case in json.loads((shared / "hard-cases" / "cases.json").read_text()):
        source = Source.from_path(shared / "hard-cases" / case["file"])
        study = Study(Analysis(source, ReadChoices(value="value"), horizon=3))
        try:
            assert np.isfinite(study.forecast().to_numpy()).all(), case["name"]
            assert compare(study).verdict.sentence
        except LagwiseError:
            refused.add(case["name"])

    assert refused == {"constant-series", "exact-line-and-season"}


def totals_of(psi, past=SALES):
    """Twelve steps around 100, with shocks of unit variance."""
    scale = np.sqrt(np.cumsum(psi**2))
    distribution = ForecastDistribution(
        future_index(past.index, 12), Transform(), np.full(12, 100.0), scale, psi
    )
    return Totals(distribution, past, frequency_named("monthly"))


@pytest.mark.parametrize(
    ("psi", "deviation"),
    # The sum of 12 independent errors has variance 12, and of a random walk 1² + ... + 12².
    [(np.eye(12)[0], 12**0.5), (np.ones(12), 650**0.5)],
    ids=["noise", "random walk"],
)
def test_the_band_of_a_total_follows_from_its_variance(psi, deviation):
    (year,) = totals_of(psi).table("year", average=False).itertuples()

    assert year.mean == pytest.approx(1200)
    assert year.upper_95 - year.lower_95 == pytest.approx(2 * 1.96 * deviation, rel=0.03)


def test_a_year_that_has_begun_includes_its_actuals_and_one_cut_short_is_left_out():
    table = totals_of(np.ones(12), SALES[:-3]).table("year", average=False)

    assert table.index.tolist() == ["2009"]
    assert table["mean"].iloc[0] == pytest.approx(SALES["2009-01":"2009-09"].sum() + 300)


def test_days_that_are_never_observed_add_nothing_to_a_total():
    past = pd.Series(100.0, pd.date_range("2024-01-01", "2024-02-03"))
    past[past.index.day_of_week == 6] = np.nan
    distribution = ForecastDistribution(
        future_index(past.index, 8), Transform(), np.full(8, 100.0), np.ones(8), np.ones(8)
    )

    table = Totals(distribution, past, frequency_named("daily")).table("week", average=False)

    assert table["mean"].to_dict() == pytest.approx({"Week of 2024-02-05": 600})


def test_the_floor_at_zero_does_not_inflate_a_total():
    noise = ForecastDistribution(
        future_index(SALES.index, 12),
        Transform(),
        np.ones(12),
        np.full(12, 3.0),
        np.eye(12)[0],
        floor=0,
    )

    (year,) = Totals(noise, SALES, frequency_named("monthly")).table("year", False).itertuples()

    assert (year.mean, year.lower_95) == (pytest.approx(12), 0)


@pytest.mark.parametrize(
    ("end", "last"), [("2005", "2005-12"), ("2005-03", "2005-03"), ("2005-03-30", "2005-03")]
)
def test_a_range_that_ends_in_a_year_includes_all_of_it(end, last):
    assert Study(Analysis(as_source(SALES), end=end)).data.series.index[-1] == pd.Timestamp(last)


def test_under_two_seasons_get_no_seasonal_terms_and_a_verdict_that_matches_its_table():
    study = Study(Analysis(as_source(SALES[:16])))

    found = compare(study)

    assert not study.model.is_seasonal
    (origins,) = {each.n_origins for each in found.backtests.values()}
    assert found.verdict.sentence.startswith((f"Over {origins} past", "There is too little"))


def test_the_chance_of_passing_the_upper_80_band_is_a_tenth():
    study = Study(Analysis(as_source(SALES)))
    target = study.forecast().upper_80["2010-05-01"]
    totals = Totals(study.distribution(), SALES, study.frequency)

    span = totals.span(Question(first="2010-05-01", last="2010-05-01", target=target))

    assert span.chance.endswith("is 10%.")


def test_an_update_keeps_the_model_and_lists_revisions():
    old = Study(Analysis(as_source(SALES[:-2]), end="2009-10-01"))
    revised = SALES.mask(SALES.index == "2001-01-01")

    new = Study(updating.updated(old, as_source(revised, "newer.csv"), ReadChoices()))

    assert new.model == old.model
    (revision,) = new.analysis.update.revisions
    assert (revision.time, revision.old, revision.new) == ("2001-01-01", SALES["2001-01-01"], None)
    scored = updating.scorecard(new, new.analysis.update)
    assert scored.forecast.tolist() == old.forecast().forecast[:2].tolist()
    assert scored.actual.tolist() == SALES[-2:].tolist()


def test_an_update_at_another_frequency_is_refused():
    quarterly = as_source(SALES.resample("QS").sum())

    with pytest.raises(LagwiseError, match=r"is monthly and sales\.csv is quarterly"):
        updating.updated(Study(Analysis(as_source(SALES))), quarterly, ReadChoices())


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
        Study(replace(Analysis(as_source(SALES)), **choices))


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_the_ends_and_both_extremes(seed):
    values = arma(seed, 10_000 + 997 * seed, [0.9])
    values[500:900] = np.nan

    kept = kept_points(values)

    assert len(kept) <= 2002
    assert {0, len(values) - 1, np.nanargmax(values), np.nanargmin(values)} <= set(kept)
    assert np.isnan(values[kept]).any()
