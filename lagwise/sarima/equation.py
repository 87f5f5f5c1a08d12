"""A fitted model written out, as text or as LaTeX. B is the backshift operator."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from lagwise.core.wording import number
from lagwise.sarima.fitted import FittedModel

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TERMS_SHOWN = 4
_LATEX_SPECIAL = {
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "−": "$-$",
    "–": "--",
    "σ": r"$\sigma$",
    "²": "$^2$",
}


class Text:
    """How the parts of a formula are written."""

    error = "η"
    shock = "ε"
    sigma = "σ"
    minus = "−"
    dots = "…"
    gap = " "
    ratio = "{} / {}"
    times = "{} × {}"

    def number(self, value: float, digits: int) -> str:
        return number(value, digits)

    def power(self, base: str, exponent: int) -> str:
        return base + (str(exponent).translate(_RAISED) if exponent > 1 else "")

    def at(self, symbol: str, lag: int = 0) -> str:
        return f"{symbol}ₜ" + (f"₋{str(lag).translate(_LOWERED)}" if lag else "")

    def words(self, text: str) -> str:
        return text


class Latex(Text):
    error = r"\eta"
    shock = r"\varepsilon"
    sigma = r"\sigma"
    minus = "-"
    dots = r"\dots"
    gap = r"\quad"
    ratio = r"\frac{{{}}}{{{}}}"
    times = r"{}\,{}"

    def number(self, value: float, digits: int) -> str:
        text = number(value, digits).replace(",", "{,}").replace("B", "e9").replace("T", "e12")
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", text)

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{{{exponent}}}" if exponent > 1 else base

    def at(self, symbol: str, lag: int = 0) -> str:
        return f"{symbol}_{{t-{lag}}}" if lag else f"{symbol}_t"

    def words(self, text: str) -> str:
        return rf"\text{{{latex_text(text)}}}"


TEXT, LATEX = Text(), Latex()


def latex_text(text: str) -> str:
    """So that a user's names stay text."""
    return re.sub(
        r"[\\^~<>\[−–σ²#$%&_{}]",
        lambda m: _LATEX_SPECIAL.get(m[0], "\\" + m[0]),
        " ".join(text.split()),
    )


def equation(fitted: FittedModel, style: Text = TEXT) -> list[str]:
    """In factors: one line, or two where there is a regression."""
    preprocessing = fitted.model.preprocessing
    ar, ma, seasonal_ar, seasonal_ma = (
        _factor(each.polynomial, style) for each in fitted.estimate.factors
    )
    differences = "".join(
        style.power(f"(1 {style.minus} {style.power('B', lag)})", order)
        for lag, order in ((1, preprocessing.d), (preprocessing.period, preprocessing.D))
        if order
    )
    series = _transformed(fitted, style)
    error = style.at(style.error)
    regression = _regression_terms(fitted, style)
    left = f"{ar}{seasonal_ar}{differences} {error if regression else series}"
    right = f"{ma}{seasonal_ma} {style.at(style.shock)}"
    sigma = f"{style.sigma} = {style.number(fitted.sigma2**0.5, 4)}"
    noise = f"{left.strip()} = {right.strip()}, {style.gap} {sigma}"
    return [f"{series} = {_sum([*regression, f'+ {error}'])}", noise] if regression else [noise]


def multiplied_out(fitted: FittedModel, style: Text = TEXT) -> str:
    """The recursion that makes the forecasts. With regressors, it is that of their errors η."""
    estimate = fitted.estimate
    preprocessing = fitted.model.preprocessing
    ar, ma = estimate.polynomials
    has_inputs = estimate.problem.n_regressors > 0

    def series(lag: int = 0) -> str:
        return style.at(style.error, lag) if has_inputs else _transformed(fitted, style, lag)

    terms = []
    if estimate.orders.constant and not has_inputs:
        steps = preprocessing.period if preprocessing.D else 1  # that one difference spans
        constant = fitted.coefficients.iloc[estimate.orders.size] * steps * ar.sum()
        terms.append(_signed(constant, "", style, 4))
    terms += [_signed(x, series(lag), style) for lag, x in _nonzero(-estimate.integrated) if lag]
    terms += [_signed(x, style.at(style.shock, lag), style) for lag, x in _nonzero(ma)]
    return f"{series()} = {_sum(terms)}"


def latex(fitted: FittedModel) -> str:
    """For amsmath."""
    lines = [*equation(fitted, LATEX), multiplied_out(fitted, LATEX)]
    return "\\begin{gather*}\n" + " \\\\\n".join(lines) + "\n\\end{gather*}\n"


def _regression_terms(fitted: FittedModel, style: Text) -> list[str]:
    """Columns are called "kind: label". Where there are many, those of one kind are counted."""
    problem = fitted.estimate.problem
    values = fitted.coefficients
    filtered = {each.input for each in problem.transfers}
    kinds = Counter(x.partition(": ")[0] for x in problem.inputs if ": " in x and x not in filtered)
    del kinds["found"]
    many = {kind: n for kind, n in kinds.items() if n > 1 and problem.n_regressors >= _TERMS_SHOWN}
    terms = []
    if fitted.model.orders.constant:
        trend = "t" if problem.preprocessing.lost else ""
        terms.append(_signed(values.iloc[fitted.model.orders.size], trend, style, 4))
    for name in problem.inputs:
        if name in filtered or name.partition(": ")[0] not in many:
            terms.append(_input_term(fitted, name, style))
    more = [f"+ {style.dots}"] if len(terms) > 2 * _TERMS_SHOWN else []
    counts = (f"+ {style.words(f'{n} {kind} terms')}" for kind, n in many.items())
    return [*terms[: 2 * _TERMS_SHOWN], *more, *counts]


def _input_term(fitted: FittedModel, name: str, style: Text) -> str:
    transfer = fitted.estimate.problem.transfer_of(name)
    values = fitted.coefficients
    omegas = values[transfer.omegas].to_numpy()
    sign, omegas = ("+", omegas) if omegas[0] >= 0 else (style.minus, -omegas)
    weight = _sum(_signed(x, _shift(lag, style), style, 4) for lag, x in enumerate(omegas))
    if transfer.s:
        weight = f"({weight})"
    below = f"(1 {style.minus} B)" if transfer.ramp else ""
    if below := below + _factor(np.r_[1, -values[transfer.deltas]], style):
        weight = style.ratio.format(weight, below)
    label = style.words(name.removeprefix("found: "))
    delayed = style.at(label, transfer.b) if transfer.b else label
    return f"{sign} {style.times.format(weight, delayed)}"


def _transformed(fitted: FittedModel, style: Text, lag: int = 0) -> str:
    transform = fitted.model.preprocessing.transform
    value = style.at("y", lag)
    if transform.lam is None:
        return value
    if transform.shift:
        value = f"{value} {_signed(transform.shift, '', style, 4)}"
    if transform.is_log:
        return f"{style.words('log')}({value})"
    return f"{style.words('BoxCox')}({value}, {transform.lam:g})"


def _factor(polynomial: np.ndarray, style: Text) -> str:
    """In brackets; nothing if it is just 1."""
    terms = [_signed(value, _shift(lag, style), style) for lag, value in _nonzero(polynomial)]
    return f"({_sum(terms)})" if terms[1:] else ""


def _nonzero(polynomial: np.ndarray) -> list[tuple[int, float]]:
    return [(lag, value) for lag, value in enumerate(polynomial.tolist()) if abs(value) > 1e-9]


def _shift(lag: int, style: Text) -> str:
    return style.power("B", lag) if lag else ""


def _signed(value: float, symbol: str, style: Text, digits: int = 3) -> str:
    size = "" if abs(value) == 1 and symbol else style.number(abs(value), digits)
    return " ".join(filter(None, [style.minus if value < 0 else "+", size, symbol]))


def _sum(terms: Iterable[str]) -> str:
    return re.sub(r"^([-−]) ", r"\1", " ".join(terms).removeprefix("+ "))
