"""A script that reproduces the chosen SARIMA with pandas and statsmodels alone."""

import io
import zipfile
from importlib.resources import files
from pprint import pformat
from string import Template

import pandas as pd

from lagwise.core.series import future_index
from lagwise.forecasters.recommended import future_drivers
from lagwise.reporting.tables import timed, to_csv
from lagwise.sarima.fitted import FittedModel
from lagwise.version import __version__
from lagwise.workspace.study import Study


def script_bundle(study: Study) -> bytes:
    """A zip of forecast.py and data.csv."""
    future = future_drivers(study.split.series, study.horizon, study.future())[0]
    fitted = FittedModel(study.model_results.fit(True).ahead(future))
    problem, model = fitted.estimate.problem, fitted.model
    preprocessing, orders, transform = (
        model.preprocessing,
        model.orders,
        model.preprocessing.transform,
    )
    # The user's names could be formulas or code, so they appear only as Python literals.
    columns = {f"x{i}": name for i, name in enumerate(problem.regressors.columns, start=1)}
    index = problem.series.index.append(future_index(problem.series.index, study.horizon))
    data = pd.DataFrame({"value": problem.series.reindex(index)}).iloc[problem.span.start :]
    data[list(columns)] = problem.levels(False, study.horizon)
    own = fitted.coefficients.iloc[: orders.size + orders.constant].to_dict()
    effects = dict(zip(columns, fitted.coefficients.iloc[len(own) :].tolist(), strict=True))
    template = Template(files("lagwise.reporting").joinpath("script.py.txt").read_text("utf-8"))
    code = template.substitute(
        label=f"{model.kind}{model.label}",
        version=__version__,
        series=ascii(f"{study.name} in {study.analysis.source.name}"),
        horizon=study.horizon,
        differences=(preprocessing.d, preprocessing.D, preprocessing.period),
        transform=(0.0 if transform.is_log else transform.lam, transform.shift),
        coefficients=pformat(own, sort_dicts=False),
        columns=ascii(columns),
        effects=pformat(effects, sort_dicts=False),
        sigma=repr(fitted.sigma2**0.5),
        floor=0.0 if problem.series.min() >= 0 else None,
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.writestr("forecast.py", code)
        bundle.writestr("data.csv", to_csv(timed(data)))
    return file.getvalue()
