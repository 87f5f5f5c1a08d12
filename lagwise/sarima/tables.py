"""The method's results as rows of text, header first, for a page, a report or LaTeX."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from lagwise.core.wording import aligned, p_value
from lagwise.sarima import roots
from lagwise.sarima.diagnostics import ResidualTest, ljung_box
from lagwise.sarima.equation import latex_text
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.overfitting import Neighbour
from lagwise.sarima.spec import FACTORS
from lagwise.stats.correlogram import Correlogram
from lagwise.stats.unit_roots import SIZES, UnitRootTest

Rows = list[list[str]]

STARS = (0.05, 0.01, 0.001)
STARS_KEY = "Standard errors in parentheses. * p < 0.05, ** p < 0.01, *** p < 0.001."
MOST_CORRELATED = 12  # coefficients in the matrix of correlations
_ARMA = re.compile(r"(s?ar|s?ma)(\d+)")


def unit_root_rows(tests: Sequence[UnitRootTest]) -> Rows:
    """A column for each test."""
    return [
        ["", *(each.name for each in tests)],
        ["Null hypothesis", *(each.null for each in tests)],
        ["Statistic", *(f"{each.statistic:.3f}" for each in tests)],
        ["Lags", *(str(each.lags) for each in tests)],
        *(
            [f"{size} critical value", *(f"{x.critical_values[size]:.3f}" for x in tests)]
            for size in SIZES
        ),
        ["p", *(each.p_text for each in tests)],
        ["At 5%", *("Stationary" if x.finds_stationary else "Non-stationary" for x in tests)],
    ]


def correlogram_rows(found: Correlogram) -> Rows:
    rows = [["Lag", "ACF", "ACF s.e.", "PACF", "PACF s.e.", "Ljung-Box Q", "p"]]
    for lag, *values, q, p in found.table().itertuples():
        rows.append([str(lag), *(f"{value:.3f}" for value in values), f"{q:.2f}", p_value(p)])
    return rows


def residual_test_rows(tests: Sequence[ResidualTest]) -> Rows:
    rows = [["Test", "Statistic", "df", "p", "At 5%", "Null hypothesis"]]
    for each in tests:
        found = [_fixed(each.statistic), str(each.df), p_value(each.p_value)]
        rows.append([each.name, *found, "fail" if each.fails else "pass", each.null])
    return rows


def root_rows(fitted: FittedModel) -> Rows:
    """A pair of complex roots is one row, with the length of the cycle that it makes."""
    rows = [["Factor", "Inverse root", "Modulus", "Cycle in steps"]]
    for factor in fitted.estimate.factors:
        for root in sorted(factor.roots[factor.roots.imag >= 0], key=abs, reverse=True):
            cycle = factor.spacing * 2 * math.pi / np.angle(root) if root.imag else math.nan
            rows.append([factor.heading, roots.written(root), f"{abs(root):.3f}", _fixed(cycle, 1)])
    return rows


def correlation_rows(fitted: FittedModel) -> Rows:
    """The lower triangle."""
    matrix = fitted.correlations.iloc[:MOST_CORRELATED, :MOST_CORRELATED]
    rows = [["Term", *matrix.columns]]
    for at, (name, *values) in enumerate(matrix.itertuples(), start=1):
        rows.append([name, *map(_fixed, values[:at]), *[""] * (len(values) - at)])
    return rows


def neighbour_rows(found: Sequence[Neighbour]) -> Rows:
    rows = [["Model", "Change", "AICc", "LR statistic", "p"]]
    for each in found:
        change = f"{'Add' if each.is_larger else 'Drop'} {each.term}"
        test = [_fixed(each.estimate.aicc), _fixed(each.statistic), p_value(each.p_value)]
        rows.append([each.estimate.model.label, change, *test])
    return rows


def side_by_side(fits: Sequence[FittedModel], more: Mapping[str, Sequence[str]]) -> Rows:
    """As a journal prints them: a column for each model, and `more` rows at the foot."""
    estimates = [*map(_estimates, fits)]
    criteria = [*map(_criteria, fits)]
    rows = [["", *(each.model.name for each in fits)]]
    for name in sorted(dict.fromkeys(chain(*estimates)), key=_arma_first):
        values, errors = zip(*(each.get(name, ("", "")) for each in estimates), strict=True)
        rows += [[name, *values], ["", *errors]]
    rows += [[name, *(each[name] for each in criteria)] for name in criteria[0]]
    return rows + [[name, *cells] for name, cells in more.items()]


def latex_table(rows: Rows, note: str = "") -> str:
    """For booktabs."""

    def cell(text: str) -> str:
        text = latex_text(re.sub(r"(?<![\w.])-(?=\d)", "−", text))
        return re.sub(r"(?<=\d)\*+$", r"$^{\g<0>}$", text)

    header, *body = (" & ".join(map(cell, row)) + r" \\" for row in rows)
    width = len(rows[0])
    foot = [rf"\multicolumn{{{width}}}{{l}}{{\footnotesize {latex_text(note)}}}"] if note else []
    opening = rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}"
    lines = [opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", *foot]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _estimates(fitted: FittedModel) -> dict[str, tuple[str, str]]:
    """Each coefficient with its stars, and its standard error."""
    return {
        name: (aligned(value) + "*" * sum(p < level for level in STARS), f"({aligned(error, 3)})")
        for name, value, error, _, p, *_ in fitted.summary().table.itertuples()
    }


def _criteria(fitted: FittedModel) -> dict[str, str]:
    test = ljung_box(fitted.residuals, fitted.model)
    facts = fitted.summary().facts
    errors = fitted.observed - fitted.fitted_values
    return {name: facts[name] for name in ("σ²", "Log-likelihood", "AIC", "AICc", "BIC")} | {
        "Ljung-Box p": "–" if math.isnan(test.p_value) else p_value(test.p_value),
        "Effective sample": facts["After differencing"],
        "In-sample RMSE": aligned(math.sqrt((errors**2).mean())),
    }


def _arma_first(name: str) -> tuple[int, int]:
    match = _ARMA.fullmatch(name)
    return ([*FACTORS.values()].index(match[1]), int(match[2])) if match else (len(FACTORS), 0)


def _fixed(value: float, decimals: int = 2) -> str:
    return f"{value:.{decimals}f}" if math.isfinite(value) else "–"
