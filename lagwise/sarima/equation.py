"""A fitted model written out."""

from collections import Counter

import pandas as pd

from lagwise.core.wording import number
from lagwise.sarima import parameters
from lagwise.sarima.fitted import FittedModel

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_TERMS_SHOWN = 4


def equation(fitted: FittedModel) -> list[str]:
    """One line, or two where there is a regression. B steps back one point."""
    preprocessing, orders = fitted.model.preprocessing, fitted.model.orders
    spacings = (1, 1, preprocessing.period, preprocessing.period)
    ar, ma, seasonal_ar, seasonal_ma = (
        _factor([-value for value in parameters.to_coefficients(part)], spacing)
        for part, spacing in zip(
            parameters.split(orders, fitted.estimate.x.tolist()), spacings, strict=True
        )
    )
    differences = "".join(
        f"(1 − B{_power(lag)}){_power(order)}"
        for lag, order in ((1, preprocessing.d), (preprocessing.period, preprocessing.D))
        if order
    )
    regression = fitted.coefficients.iloc[orders.size :]
    subject = "ηₜ" if len(regression) else _transformed(fitted)
    left, right = f"{ar}{seasonal_ar}{differences} {subject}", f"{ma}{seasonal_ma} εₜ"
    lines = [f"{left.strip()} = {right.strip()},   σ = {number(fitted.sigma2**0.5)}"]
    if len(regression):
        terms = " ".join(_regression_terms(regression)).removeprefix("+ ")
        lines.insert(0, f"{_transformed(fitted)} = {terms} + ηₜ")
    return lines


def _regression_terms(regression: pd.Series) -> list[str]:
    """Columns are called "kind: label". Where there are many, those of one kind are counted."""
    symbols = {"intercept": "", "drift": " t"}
    kinds = Counter(name.partition(": ")[0] for name in regression.index if ": " in name)
    del kinds["found"]
    many = {kind: n for kind, n in kinds.items() if n > 1 and len(regression) > _TERMS_SHOWN}
    terms = [
        _signed(value, 4) + symbols.get(name, f" × {name.removeprefix('found: ')}")
        for name, value in regression.items()
        if name.partition(": ")[0] not in many
    ]
    more = ["+ …"] * (len(terms) > 2 * _TERMS_SHOWN)
    return [*terms[: 2 * _TERMS_SHOWN], *more, *(f"+ {n} {kind} terms" for kind, n in many.items())]


def _transformed(fitted: FittedModel) -> str:
    transform = fitted.model.preprocessing.transform
    value = f"yₜ {_signed(transform.shift, 4)}" if transform.shift else "yₜ"
    if transform.lam is None:
        return value
    return f"log({value})" if transform.is_log else f"BoxCox({value}, {transform.lam:g})"


def _factor(coefficients: list[float], spacing: int) -> str:
    terms = [
        f"{_signed(value, 3)} B{_power(lag * spacing)}"
        for lag, value in enumerate(coefficients, start=1)
    ]
    return f"(1 {' '.join(terms)})" if terms else ""


def _signed(value: float, digits: int) -> str:
    return f"{'−' if value < 0 else '+'} {number(abs(value), digits)}"


def _power(exponent: int) -> str:
    return str(exponent).translate(_RAISED) if exponent > 1 else ""
