"""Subset lags, transfer functions and interventions, against R and against simulated truths."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from lagwise import fit
from lagwise.errors import RegressorError, SpecError
from lagwise.sarima.prewhitening import prewhitened
from lagwise.sarima.spec import Orders, Preprocessing
from tests.simulate import arma, monthly

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "textbook" / "expected.json").read_text())


@pytest.fixture(scope="module")
def series_m(shared):
    return pd.read_csv(shared / "textbook" / "sales-and-lead.csv")


def test_the_subset_autoregression_of_the_lynx_matches_r(reference, expected):
    r = expected["subset_ar_of_log_lynx"]

    model = fit(np.log(reference("lynx", "textbook")), (r["ar_lags"], 0, 0), constant=True)

    assert model.loglik == pytest.approx(r["loglik"], abs=1e-3)
    assert model.coefficients.to_dict() == pytest.approx(r["coefficients"], abs=1e-3)
    assert model.forecast(6)["forecast"].tolist() == pytest.approx(r["forecast"], abs=2e-3)
    assert model.aic == pytest.approx(2 * 7 - 2 * r["loglik"], abs=0.01)
    assert model.model.label == "([1,2,4,10,11],0,0) + mean"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(5))
def test_subsets_agree_with_statsmodels(seed):
    values = arma(seed, 200, [0.4, 0, 0, -0.3], [0, 0, 0.4], sar=[0, 0.3], period=6)
    values[[20, 90]] = np.nan if seed % 2 else values[[20, 90]]
    theirs = SARIMAX(values, order=([1, 4], 0, [3]), seasonal_order=([2], 0, 0, 6))
    theirs = theirs.fit(disp=False, cov_type="approx", maxiter=200)

    ours = fit(values, ([1, 4], 0, [3]), ([2], 0, 0), 6)

    assert list(ours.coefficients.index) == ["ar1", "ar4", "ma3", "sar2"]
    assert ours.loglik == pytest.approx(theirs.llf, abs=2e-3)
    assert ours.standard_errors.tolist() == pytest.approx(theirs.bse[:-1], rel=0.03)
    correlations = theirs.cov_params()[:-1, :-1] / np.outer(theirs.bse[:-1], theirs.bse[:-1])
    assert ours.correlations.to_numpy() == pytest.approx(correlations, abs=0.02)
    assert ours.forecast(5)["forecast"].tolist() == pytest.approx(theirs.forecast(5), abs=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_a_subset_lies_between_the_models_around_it_even_at_a_unit_root(seed):
    values = arma(seed, 120, [0.3])
    smaller, subset, larger = (fit(values, (0, 1, q)).loglik for q in (1, [1, 3], 3))

    assert smaller - 1e-6 <= subset <= larger + 0.01


def test_the_ways_to_write_lags():
    values = arma(0, 150)

    assert fit(values, ([1, 2], 0, [])).model.orders == Orders(p=2)
    assert fit(values, ([1, 0, 1], 0, 0)).model == fit(values, ([3, 1], 0, 0)).model
    assert fit(values, seasonal=(0, 0, [24]), period=12).model.label == "(0,0,0)(0,0,[2])12"
    assert list(fit(values, (0, 0, [45])).coefficients.index) == ["ma45"]
    with pytest.raises(SpecError, match="Use lags from 1"):
        fit(values, ([-1, 2], 0, 0))


def test_series_m_matches_r(series_m, expected):
    r = expected["sales_on_lead"]

    model = fit(
        series_m.value,
        (0, 1, 1),
        constant=True,
        regressors=series_m[["lead"]],
        transfer={"lead": (3, 0, 1)},
    )

    found = model.coefficients[["ma1", "drift", "lead", "lead delta1"]].tolist()
    assert found == pytest.approx([*r["coefficients"].values(), r["delta"]], abs=2e-3)
    assert model.response("lead").gain.estimate == pytest.approx(4.6941 / (1 - 0.7264), rel=1e-3)
    assert len(model.forecast(3)) == 3  # the lead is known that far
    with pytest.raises(RegressorError, match="shorten the horizon to 3"):
        model.forecast(4)


def test_series_m_prewhitened_matches_r(series_m, expected):
    found, model = prewhitened(series_m.value, series_m.lead, Preprocessing(d=1))

    r = expected["sales_on_lead"]["prewhitened_correlations_at_lags_0_to_7"]
    assert found.values[:8] == pytest.approx(r, abs=1e-3)
    assert (found.orders, model.label, found.has_feedback) == ((3, 0, 1), "(0,1,1) + drift", False)


def simulated(seed, n=220):
    x = 5 + arma(seed, n + 50, [0.5])
    response = lfilter([0, 0, 2, 1], [1, -0.6], x)[50:]
    return monthly(10 + response + 0.5 * arma(seed + 99, n, [0.4])), x[50:], 10 + response


@pytest.mark.parametrize("seed", range(5))
def test_a_simulated_transfer_function_is_recovered_and_forecast(seed):
    values, x, truth = simulated(seed)
    values.iloc[:12] = values.iloc[100] = (
        np.nan
    )  # the input starts earlier, and the series has a gap

    model = fit(
        values[:200], (1, 0, 0), constant=True, regressors={"x": x}, transfer={"x": (2, 1, 1)}
    )

    true = pd.Series({"ar1": 0.4, "intercept": 10, "x": 2, "x omega1": 1, "x delta1": 0.6})
    assert ((model.coefficients - true).abs() < 3.5 * model.standard_errors).all()
    assert model.forecast(20)["forecast"].to_numpy()[3:] == pytest.approx(truth[203:], abs=0.6)
    impulse = model.response("x").impulse["estimate"]
    assert impulse[:5].tolist() == pytest.approx([0, 0, 2, 2.2, 1.32], abs=0.15)
    scaled = fit(
        1e6 * values[:200],
        (1, 0, 0),
        constant=True,
        regressors={"x": x / 1e3},
        transfer={"x": (2, 1, 1)},
    )
    assert scaled.coefficients["x delta1"] == pytest.approx(
        model.coefficients["x delta1"], abs=1e-4
    )


STEPS = np.arange(140) - 80
SHAPES = {
    "pulse": 9.0 * (STEPS == 0),
    "decay": 9 * 0.7 ** np.abs(STEPS) * (STEPS >= 0),
    "step": 4.0 * (STEPS >= 0),
    "gradual": 8 * (1 - 0.75 ** np.maximum(STEPS + 1, 0)),
    "ramp": 0.2 * np.maximum(STEPS + 1, 0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_cumulative_effects_interval_covers_the_truth(shape):
    covered, truth = 0, SHAPES[shape][:120].sum()
    for seed in range(20):
        values = monthly(50 + SHAPES[shape] + 0.6 * arma(seed, 140, [0.3]))
        model = fit(
            values[:120], (1, 0, 0), constant=True, interventions={"it": (shape, "2006-09-20")}
        )
        _, lower, upper = model.response("it").cumulative
        covered += lower < truth < upper

    assert covered >= 16
    assert model.forecast(20)["forecast"].iloc[-1] == pytest.approx(50 + SHAPES[shape][-1], abs=1.5)
    without = model.response("it").counterfactual["estimate"]
    assert without[:80].tolist() == values[:80].tolist()
    assert without[80:].mean() == pytest.approx(50, abs=0.6)


def test_a_step_is_the_regression_on_its_indicator():
    table = pd.read_csv(DATA / "UK road casualties.csv", index_col="Month", parse_dates=True)
    airline = {"order": (0, 1, 1), "seasonal": (0, 1, 1), "log": True}

    step = fit(table.Casualties, **airline, interventions={"law": ("step", "1983-02")})

    plain = fit(table.Casualties, **airline, regressors=table[["Seat belt law"]])
    assert step.coefficients.tolist() == pytest.approx(plain.coefficients.tolist())
    after = table.Casualties["1983-02":].sum()
    saved = after * (1 - np.exp(-plain.coefficients["Seat belt law"]))
    assert step.response("law").cumulative.estimate == pytest.approx(saved)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"transfer": {"z": (1, 0, 0)}, "regressors": {"x": arma(1, 60)}}, "no regressor called z"),
        ({"transfer": {"x": (1, 0)}, "regressors": {"x": arma(1, 60)}}, r"as \(b, s, r\)"),
        ({"transfer": {"x": (1, 0, 5)}, "regressors": {"x": arma(1, 60)}}, "0 to 2 for r"),
        ({"interventions": {"law": ("jump", "2001-01")}}, "Use pulse, decay"),
        ({"interventions": {"law": ("step", "2031-01")}}, "outside the series"),
        ({"interventions": ["law"]}, "Give a dict"),
    ],
)
def test_what_is_no_transfer_function_is_refused(arguments, message):
    with pytest.raises(SpecError, match=message):
        fit(monthly(arma(0, 60)), **arguments)


def test_a_lag_beyond_the_series_is_refused():
    with pytest.raises(SpecError, match="reach back 72 steps"):
        fit(monthly(arma(0, 60)), (0, 0, 0), ([1, 6], 0, 0), 12)
