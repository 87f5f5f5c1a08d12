"""Scripts that make the charted forecast again, and the user's SARIMA with statsmodels alone."""

import io
import math
import zipfile
from contextlib import suppress
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
import pandas as pd

from lagwise.box_jenkins.forecaster import SarimaFit
from lagwise.errors import LagwiseError
from lagwise.reporting.csv_text import timed, to_csv
from lagwise.sarima.spec import FACTORS, Orders
from lagwise.version import __version__
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps.study import Study
from lagwise.workspace.storage.holding import still_holding
from lagwise.workspace.storage.saving import SUFFIX, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.table.opening import alone
from lagwise.workspace.table.study import TableStudy

ANALYSIS = f"analysis{SUFFIX}"
_FILTERS = """
# statsmodels has no transfer functions. These inputs are already delayed in data.csv, and
# filtered by the denominators' coefficients that lagwise estimated: {}"""
_SUBSET = """
# statsmodels would constrain a subset's coefficients as if no lag were skipped.
model.enforce_stationarity = model.enforce_invertibility = False"""
_SCENARIO_B = """
second = future[[f"{name}_b" for name in REGRESSORS]]
table = table.join(forecast(second, "_b").add_prefix("scenario_b_"))"""


def script_bundle(forecast: SeriesForecast) -> bytes:
    """A zip of forecast.py and its analysis; with a SARIMA, also sarima.py and data.csv."""
    forecast.forecast()  # without a forecast there is nothing to make again
    members = _charted(forecast)
    with suppress(LagwiseError):  # no SARIMA fits, yet the charted forecast stands
        members |= _tutorial(forecast) if forecast.has_model else {}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)
    return file.getvalue()


def _filled(template: str, **values: Any) -> str:
    text = files("lagwise.reporting").joinpath(template).read_text("utf-8")
    return Template(text).substitute(values, version=__version__)


def _charted(forecast: SeriesForecast) -> dict[str, str | bytes]:
    analysis = alone(forecast.analysis).choosing(update=None, archive=(), stock=None)
    if forecast.charts_own_model:  # so that the script need not search
        model = forecast.choices.adopting(forecast.study.model)
        analysis = analysis.choosing(model=model, across_preprocessing=False)
    choices: dict[str, Any] = {
        "forecaster": forecast.forecaster.name,
        "horizon": forecast.horizon,
        "point": forecast.point,
        "levels": forecast.levels,
        "pretrained": analysis.outlook.pretrained,
    }
    analysis = analysis.choosing(**choices)
    if forecast.saved:
        analysis = still_holding(analysis, forecast.analysis.records.stored)
    analysis = minimised(TableStudy(analysis))
    lines = (f"    {name}={value!a}," for name, value in choices.items() if value)
    code = _filled("script.py.txt", file=ANALYSIS, choices="\n".join(lines))
    return {"forecast.py": code, ANALYSIS: to_json(analysis)}


def _tutorial(forecast: SeriesForecast) -> dict[str, str | bytes]:
    fit = forecast.study.stage.as_forecaster(forecast.study.model, True)
    problem, *others = (
        fit.prediction(x.assumed_drivers).estimate.problem for x in forecast.scenarios
    )
    model = fit.estimate.model
    preprocessing = model.preprocessing
    constant = model.orders.constant
    p, q, P, Q = (_order(model.orders, name) for name in FACTORS)
    # The user's names could be formulas or code, so they appear only as Python literals.
    columns = {f"x{i}": name for i, name in enumerate(problem.names(constant), start=1)}
    values = problem.series.reindex(problem.series.index.append(forecast.index))
    data = pd.DataFrame({"value": values}).iloc[problem.span.start :]
    data[list(columns)] = problem.levels(constant, forecast.horizon)
    for other in others:
        data[[f"{name}_b" for name in columns]] = other.levels(constant, forecast.horizon)
    adjustments = [_adjustment(x, fit) for x in forecast.scenarios]
    is_adjusted = any((each.abs() > 0).any(axis=None) for each in adjustments)
    if is_adjusted:
        data = data.join(adjustments)
    unit, origin = _moderate_scale(forecast.study)
    transformed, restored = _formulas(forecast.study, is_adjusted, unit, origin)
    estimates = fit.model.coefficients[list(columns.values())] / unit
    start = [*estimates, *fit.estimate.arma.values(), fit.model.sigma2 / unit**2]
    code = _filled(
        "tutorial.py.txt",
        label=f"{model.kind}{model.label}",
        series=ascii(f"{forecast.data.name} in {forecast.data.source.name}"),
        horizon=forecast.horizon,
        columns=ascii(columns),
        filters=_FILTERS.format(ascii(problem.denominators)) if problem.transfers else "",
        start=[float(f"{each:.8g}") for each in start],
        subset=_SUBSET if model.orders.skipped else "",
        transformed=transformed,
        past_exog="past[list(REGRESSORS)]" if columns else None,
        future_exog="future[list(REGRESSORS)]" if columns else None,
        order=(p, preprocessing.d, q),
        seasonal_order=(P, preprocessing.D, Q, preprocessing.period if model.is_seasonal else 0),
        levels=forecast.levels,
        restored=restored,
        scenario_b=_SCENARIO_B if others else "",
    )
    return {"sarima.py": code, "data.csv": to_csv(timed(data))}


def _order(orders: Orders, name: str) -> int | list[int]:
    """As statsmodels takes it: a subset has a 0 or 1 for each lag."""
    flags = [int(lag in orders.lags(name)) for lag in range(1, getattr(orders, name) + 1)]
    return len(flags) if all(flags) else flags


def _adjustment(forecast: SeriesForecast, fit: SarimaFit) -> pd.DataFrame:
    """What lagwise adds to the SARIMA's forecast on its scale, and the steps that are closed."""
    future = forecast.assumed_drivers
    centre, deviation = fit.prediction(future).estimate.predict(forecast.horizon)
    median = fit.forecast(forecast.horizon, future).median
    with np.errstate(divide="ignore", invalid="ignore"):
        added = fit.transform.apply(median) - centre
    is_closed = (fit.adjusted.chance_of_open(future) <= 0.5) | ~np.isfinite(added)
    added = np.where(is_closed | (np.abs(added) < 1e-9 * deviation), 0, added)
    table = pd.DataFrame({"adjustment": added, "closed": is_closed.astype(int)}, forecast.index)
    return table.add_suffix("_b" if forecast.scenario else "")


def _moderate_scale(study: Study) -> tuple[float, float]:
    """A unit and an origin, as statsmodels' filter and optimiser expect moderate numbers."""
    preprocessing = study.model.preprocessing
    transform = preprocessing.transform
    first = transform.apply(study.stage.series.dropna().to_numpy())[0] + transform.offset
    sigma = study.final.sigma2**0.5
    if 0.01 <= sigma < 100 and abs(first) <= 1000 * sigma:
        return 1, 0
    origin = float(f"{first:.12g}") if preprocessing.lost else 0  # only a difference removes it
    return 10.0 ** round(math.log10(sigma)), origin


def _formulas(study: Study, is_adjusted: bool, unit: float, origin: float) -> tuple[str, str]:
    """The code that transforms the values, and the code that undoes it."""
    transform = study.model.preprocessing.transform
    there = 'past["value"]'
    back = "table"
    lam = transform.lam
    is_rescaled = (unit, origin) != (1, 0)
    if is_rescaled:
        back = f"(table * {unit:g} + {origin})"
    if is_adjusted:
        back = f'{back}.add(future[f"adjustment{{suffix}}"].to_numpy(), axis=0)'
    if transform.shift:
        there = f"({there} + {transform.shift})"
    if transform.is_log:
        there = f"np.log({there})"
        back = f"np.exp({back})"
    elif lam is not None:
        there = f"({there} ** {lam} - 1) / {lam}"
        back = f"(({lam} * {back} + 1).clip(lower=0) ** (1 / {lam}))"
    if is_rescaled:
        there = f"({there} - {origin}) / {unit:g}  # statsmodels needs moderate numbers"
    if transform.shift:
        back = f"({back} - {transform.shift})"
    if study.stage.adjusted.given.floor == 0:
        back += ".clip(lower=0)"
    if is_adjusted:
        back += '.mul(1 - future[f"closed{suffix}"].to_numpy(), axis=0)'
    return there, back
