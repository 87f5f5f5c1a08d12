"""Expected values are R's: r_reference.R makes the samples', and ../shared has its own."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lagwise import LagwiseError, fit, read_series, search
from lagwise.sarima.diagnostics import ljung_box
from lagwise.stats.correlogram import correlogram
from lagwise.stats.stationarity import stationarity
from tests.conftest import SHARED


def cases(folder, name, wanted):
    path = SHARED / folder / name
    found = json.loads(path.read_text()) if path.exists() else [None]
    return [
        pytest.param(folder, case, id=case and case["file"])
        for case in found
        if case is None or wanted in case["expect"]
    ]


def call(path, case):
    reading = read_series(path / case["file"], value="value")
    arguments = dict(case["call"])
    names = arguments.pop("regressors")
    return fit(reading.series, regressors=reading.columns[names] if names else None, **arguments)


@pytest.mark.parametrize(
    ("folder", "case"),
    cases("reference-fits", "fits.json", "loglik") + cases("hard-cases", "cases.json", "loglik"),
)
def test_fit_matches_r(shared, folder, case):
    assert_matches(call(shared / folder, case), case["expect"])


@pytest.mark.parametrize(
    "case",
    json.loads(Path(__file__).with_name("r_reference.json").read_text()),
    ids=lambda case: case["file"],
)
def test_the_samples_match_r(case):
    table = pd.read_csv(Path(__file__).parents[2] / "data" / case["file"])
    values = table[case["value"]][: -case["ahead"]].astype(float)
    values.iloc[np.array(case["gaps"], int) - 1] = np.nan
    arguments = dict(case["call"])
    names = arguments.pop("regressors")

    model = fit(values, regressors=table[names] if names else None, **arguments)
    found = correlogram(values.to_numpy(), 5)

    assert_matches(model, case["expect"])
    slack = 0.1 if case["gaps"] else 1e-6  # R scales a lag with gaps in its own way
    assert found.acf.values == pytest.approx(case["expect"]["acf"], abs=slack)
    assert found.pacf.values == pytest.approx(case["expect"]["pacf"], abs=2 * slack)


def assert_matches(model, expected):
    assert model.loglik == pytest.approx(expected["loglik"], abs=0.05)
    assert model.aic == pytest.approx(expected.get("aic", model.aic), abs=0.1)
    table = model.forecast(len(expected["forecast"]))
    width = np.subtract(expected["upper_95"], expected["lower_95"])
    for column in ("forecast", "lower_95", "upper_95"):
        assert (np.abs(table[column] - expected[column]) < 0.01 * width).all()
    for name, value in expected["coefficients"].items():
        slack = 0.01 if name[-1].isdigit() else 0
        assert model.coefficients[name] == pytest.approx(value, rel=0.01, abs=slack)
    for name, value in expected.get("standard_errors", {}).items():
        assert model.standard_errors[name] == pytest.approx(value, rel=0.05)


@pytest.mark.parametrize(("folder", "case"), cases("hard-cases", "cases.json", "refuses"))
def test_refusal_names_the_cause(shared, folder, case):
    with pytest.raises(LagwiseError) as refusal:
        call(shared / folder, case)

    assert case["expect"]["message_names"] in str(refusal.value)


@pytest.mark.parametrize(("folder", "case"), cases("hard-cases", "cases.json", "ljung_box"))
def test_ljung_box_matches_r(shared, folder, case):
    model, expected = call(shared / folder, case), case["expect"]["ljung_box"]

    test = ljung_box(model.residuals, model.model)

    assert (test.lag, test.df) == (expected["lag"], expected["df"])
    assert test.statistic == pytest.approx(expected["statistic"], rel=0.005)
    assert test.p_value == pytest.approx(expected["p"], abs=0.005)


@pytest.mark.parametrize(("folder", "case"), cases("hard-cases", "cases.json", "pacf"))
def test_correlogram_matches_r(reference, folder, case):
    values = reference(case["name"], folder).to_numpy()

    found = correlogram(values, 24)

    slack = 0.05 if np.isnan(values).any() else 1e-3
    assert found.acf.values[:5] == pytest.approx(case["expect"]["acf"], abs=slack)
    assert found.pacf.values[:5] == pytest.approx(case["expect"]["pacf"], abs=slack)
    assert np.abs(found.pacf.values).max() <= 1
    assert stationarity(values).verdict != "Cannot be tested"


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("newest-first", "1961-01-01"),
        ("missing-months", "1930-01-01"),
        ("weekly-53", "2022-01-24"),
        ("clock-change", "2023-10-30T23:00+01:00"),
    ],
)
def test_first_forecast_follows_the_last_date(reference, name, first):
    assert fit(reference(name, "hard-cases")).forecast(1).index[0] == pd.Timestamp(first)


def test_startup_residuals_are_dropped(reference):
    residuals = fit(reference("us-accidental-deaths"), (0, 1, 1), (0, 1, 1)).residuals

    assert (len(residuals), residuals.index[0]) == (59, pd.Timestamp("1974-02-01"))


@pytest.mark.parametrize("name", ["air-passengers", "uk-gas"])
def test_search_reaches_the_best_known_optima(shared, reference, name):
    known = pd.read_csv(shared / "search-sketch" / f"best-known-{name}.csv")

    table = search(reference(name), log=True).merge(known)

    assert len(table) == 144
    assert (table.loglik > table.best_known - 0.1).sum() >= 138


def test_search_flags_a_root_on_the_unit_circle(reference):
    table = search(reference("over-differenced", "hard-cases"), 0, 1, 1, 0, 0, 0, constant=True)

    assert table.status[0] == "at the edge: MA root on the unit circle, try d = 0"


def test_a_fit_near_a_unit_root_does_not_win_by_breaking(reference):
    series = reference("broken-fit-wins", "hard-cases")

    table = search(series, range(2), 1, range(2), range(3), 0, 0)

    assert table.aic.min() == pytest.approx(1880.26, abs=0.1)
    p, d, q, P, D, Q = table.iloc[0, :6]
    assert 17.6e6 < fit(series, (p, d, q), (P, D, Q)).forecast(1).forecast.iloc[0] < 17.8e6
