"""Residual tests, roots, overfitting and the equation. R's numbers are in ../shared/textbook."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lagwise import fit
from lagwise.sarima import diagnostics, equation, overfitting, roots, tables
from tests.simulate import arma


@pytest.fixture(scope="module")
def airline():
    values = pd.read_csv(Path(__file__).parents[2] / "data" / "AirPassengers.csv").Passengers
    return fit(values, (0, 1, 1), (0, 1, 1), 12, log=True)


def test_the_airline_models_residual_tests_match_r(airline, shared):
    r = json.loads((shared / "textbook" / "expected.json").read_text())
    r = r["residuals_of_the_airline_model"]

    found = diagnostics.residual_tests(airline.residuals, airline.model)

    wanted = [*r["ljung_box"].values(), r["jarque_bera"]]
    assert [each.statistic for each in found[:4]] == pytest.approx(wanted, abs=0.02)
    assert [each.df for each in found] == [10, 22, 34, 2, 12]
    assert "no test rejects" in diagnostics.tests_reading(found)


def test_clustered_errors_fail_the_arch_test():
    model = fit(arma(0, 400) * np.repeat(np.resize([1, 4], 16), 25))

    assert diagnostics.residual_tests(model.residuals, model.model)[-1].fails


def test_the_airline_models_roots_are_its_coefficients(airline):
    _, ma, _, seasonal = airline.estimate.factors

    assert ma.roots == pytest.approx([0.4018], abs=1e-3)  # R's ma1 is -0.4018, and sma1 -0.5569
    assert np.abs(seasonal.roots_in_steps) == pytest.approx([0.5569 ** (1 / 12)] * 12, abs=1e-3)
    assert roots.reading(airline.estimate).startswith("The model is stationary and invertible")


def test_factors_that_nearly_cancel_are_named():
    assert "nearly cancel" in roots.reading(fit(arma(3, 600, [0.85], [-0.8]), (1, 0, 1)).estimate)
    assert "cancel" not in roots.reading(fit(arma(3, 600, [0.8], [0.5]), (1, 0, 1)).estimate)


def test_overfitting_leaves_the_airline_model_standing(airline):
    found = overfitting.neighbours(airline.estimate)

    assert [each.term for each in found] == ["ar1", "ma2", "sar1", "sma2", "ma1", "sma1"]
    # R: arima(log(AirPassengers), c(1, 1, 1), c(0, 1, 1)) has 244.95, against 244.70.
    assert found[0].statistic == pytest.approx(2 * (244.95 - 244.70), abs=0.03)
    assert overfitting.reading(found).endswith("the model stands.")


def test_overfitting_finds_a_missing_and_a_needless_term():
    values = arma(0, 400, [0.5, 0.3])

    assert "Adding ar2" in overfitting.reading(
        overfitting.neighbours(fit(values, (1, 0, 0)).estimate)
    )
    subset = fit(values, ([1, 2, 9], 0, 0)).estimate
    assert "Without ar9" in overfitting.reading(overfitting.neighbours(subset))


def test_the_airline_model_written_out(airline):
    assert equation.equation(airline) == [
        "(1 − B)(1 − B¹²) log(yₜ) = (1 − 0.402 B)(1 − 0.557 B¹²) εₜ,   σ = 0.03672"
    ]
    assert equation.multiplied_out(airline) == (
        "log(yₜ) = log(yₜ₋₁) + log(yₜ₋₁₂) − log(yₜ₋₁₃) "
        "+ εₜ − 0.402 εₜ₋₁ − 0.557 εₜ₋₁₂ + 0.224 εₜ₋₁₃"
    )
    assert r"(1 - 0.402 B)(1 - 0.557 B^{12}) \varepsilon_t" in equation.latex(airline)


@pytest.mark.parametrize(
    "orders", [((1, 0, 0), (0, 0, 0)), ((1, 1, 0), (0, 0, 0)), ((1, 0, 0), (0, 1, 0))]
)
def test_the_multiplied_out_equation_gives_the_next_forecast(orders):
    values = 5 + np.arange(90) / 30 + arma(0, 90, [0.5])
    model = fit(values, *orders, 4, constant=True)
    formula = equation.multiplied_out(model, equation.LATEX).partition(" = ")[2]

    total = 0.0
    for term in formula.replace("- ", "+ -").removesuffix(r" + \varepsilon_t").split("+ "):
        size, _, lag = term.partition("y_{t-")
        weight = float({"": 1, "-": -1}.get(size.strip(), size)) if term else 0
        total += weight * (values[-int(lag.strip("} "))] if lag else 1)

    assert total == pytest.approx(model.forecast(1)["forecast"].iloc[0], abs=0.02)


def test_names_stay_text_in_latex():
    x = arma(1, 80)
    model = fit(
        x + arma(2, 80),
        regressors={r"50% \input{a}_b": x},
        transfer={r"50% \input{a}_b": (1, 1, 1)},
    )

    assert r"\text{50\% \textbackslash{}input\{a\}\_b}_{t-1}" in equation.latex(model)
    assert r"\frac{(" in equation.latex(model)


def test_models_side_by_side(airline):
    other = fit(airline.estimate.problem.series, (1, 1, 0), (0, 1, 1), 12, log=True)

    rows = tables.side_by_side([airline, other], {"Hold-out RMSE": ["1", "2"]})

    # R: ma1 -0.4018 (0.0896) in the first, ar1 -0.3395 (0.0822) in the second.
    assert rows[1:3] == [["ar1", "", "-0.3395***"], ["", "", "(0.0822)"]]
    assert (rows[3][0], rows[3][2], rows[4][1]) == ("ma1", "", "(0.0896)")
    assert ["Log-likelihood", "244.70", "243.74"] in rows
    assert r"ar1 &  & $-$0.3395$^{***}$ \\" in tables.latex_table(rows, tables.STARS_KEY)


def test_a_slow_root_is_not_called_a_unit_root():
    model = fit(arma(0, 5000, [0.98]), (1, 0, 0))

    assert "stationary and invertible, but only just" in roots.reading(model.estimate)
