"""Scripts that make the charted forecast again, and the user's SARIMA with statsmodels alone."""

import io
import math
import zipfile
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from string import Template
from typing import Any

import pandas as pd

from lagwise.core.transform import Transform
from lagwise.errors import LagwiseError
from lagwise.reporting.csv_text import timed, to_csv
from lagwise.version import __version__
from lagwise.workspace.planning.focus import alone
from lagwise.workspace.planning.table import TableStudy
from lagwise.workspace.results.attribution import assumed_drivers
from lagwise.workspace.storage.holding import still_holding
from lagwise.workspace.storage.saving import SUFFIX, to_json
from lagwise.workspace.storage.sharing import minimised
from lagwise.workspace.study import Study

ANALYSIS = f"analysis{SUFFIX}"
_SCENARIO_B = """
second = future[[f"{name}_b" for name in REGRESSORS]]
table = table.join(forecast(second).add_prefix("scenario_b_"))"""


def script_bundle(study: Study) -> bytes:
    """A zip of forecast.py and its analysis; with a SARIMA, also sarima.py and data.csv."""
    study.forecast()  # without a forecast there is nothing to make again
    members = _charted(study)
    with suppress(LagwiseError):  # no SARIMA fits, yet the charted forecast stands
        members |= _tutorial(study) if study.has_model else {}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)
    return file.getvalue()


def _filled(template: str, **values: Any) -> str:
    text = files("lagwise.reporting").joinpath(template).read_text("utf-8")
    return Template(text).substitute(values, version=__version__)


def _charted(study: Study) -> dict[str, str | bytes]:
    analysis = replace(alone(study.analysis), update=None, archive=(), stock=None)
    if study.charts_own_model:  # so that the script need not search
        analysis = replace(analysis.adopting(study.model), across_preprocessing=False)
    choices: dict[str, Any] = {
        "forecaster": study.forecaster.name,
        "horizon": study.horizon,
        "levels": analysis.levels,
        "pretrained": analysis.pretrained,
    }
    analysis = replace(analysis, **choices)
    if study.saved():
        analysis = still_holding(analysis, study.analysis.stored)
    analysis = minimised(TableStudy(analysis))
    lines = (f"    {name}={value!a}," for name, value in choices.items() if value)
    code = _filled("script.py.txt", file=ANALYSIS, choices="\n".join(lines))
    return {"forecast.py": code, ANALYSIS: to_json(analysis)}


def _tutorial(study: Study) -> dict[str, str | bytes]:
    fit = study.model_results.fit(True)
    problem, *others = (fit.ahead(assumed_drivers(study, x)).problem for x in study.scenarios)
    model, (p, q, P, Q, constant, _) = fit.estimate.model, study.model.orders
    preprocessing = model.preprocessing
    # The user's names could be formulas or code, so they appear only as Python literals.
    columns = {f"x{i}": name for i, name in enumerate(problem.names(constant), start=1)}
    values = problem.series.reindex(problem.series.index.append(study.future_index))
    data = pd.DataFrame({"value": values}).iloc[problem.span.start :]
    data[list(columns)] = problem.levels(constant, study.horizon)
    for other in others:
        data[[f"{name}_b" for name in columns]] = other.levels(constant, study.horizon)
    transformed, restored = _formulas(study, preprocessing.transform)
    code = _filled(
        "tutorial.py.txt",
        label=f"{model.kind}{model.label}",
        series=ascii(f"{study.name} in {study.analysis.source.name}"),
        horizon=study.horizon,
        columns=ascii(columns),
        transformed=transformed,
        past_exog="past[list(REGRESSORS)]" if columns else None,
        future_exog="future[list(REGRESSORS)]" if columns else None,
        order=(p, preprocessing.d, q),
        seasonal_order=(P, preprocessing.D, Q, preprocessing.period * model.is_seasonal),
        levels=study.analysis.levels,
        restored=restored,
        scenario_b=_SCENARIO_B * len(others),
    )
    return {"sarima.py": code, "data.csv": to_csv(timed(data))}


def _formulas(study: Study, transform: Transform) -> tuple[str, str]:
    """The code that transforms the values, and the code that undoes it."""
    there, back, lam = 'past["value"]', "table", transform.lam
    modelled = transform.apply(study.split.whole.dropna().to_numpy()) + transform.offset
    sigma = study.model_results.final.sigma2**0.5
    is_awkward = not 0.01 <= sigma < 100 or abs(modelled[0]) > 1000 * sigma
    # statsmodels' filter and optimiser expect moderate numbers. An offset needs a difference.
    unit = 10.0 ** round(math.log10(sigma))
    start = float(f"{modelled[0]:.12g}") if study.model.preprocessing.lost else 0
    if is_awkward:
        back = f"(table * {unit:g} + {start})"
    if transform.shift:
        there = f"({there} + {transform.shift})"
    if transform.is_log:
        there, back = f"np.log({there})", f"np.exp({back})"
    elif lam is not None:
        there, back = (
            f"({there} ** {lam} - 1) / {lam}",
            f"({lam} * {back} + 1).clip(0) ** (1 / {lam})",
        )
    if is_awkward:
        there = f"({there} - {start}) / {unit:g}  # statsmodels needs moderate numbers"
    if transform.shift:
        back = f"({back} - {transform.shift})"
    return there, back + ".clip(lower=0)" * (study.split.series.floor == 0)
