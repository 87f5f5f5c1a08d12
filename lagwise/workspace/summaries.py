"""Step 5's tables as rows of text, the header first, for the page and the report alike."""

import math

import pandas as pd

from lagwise.core.wording import aligned, counted, listed, stamp
from lagwise.evaluation.metrics import Accuracy, accuracy
from lagwise.forecasters.intermittent import is_intermittent
from lagwise.regressors.naming import driver_names, shock_groups
from lagwise.sarima.fitted import FittedModel
from lagwise.workspace.comparison import Comparison
from lagwise.workspace.study import Study
from lagwise.workspace.totals import actuals_in

Rows = list[list[str]]
_ERRORS = ["RMSE", "MAE", "MAPE", "MASE"]
_BANDS = ["80% band", "95% band"]


def _errors(found: Accuracy) -> list[str]:
    mape = "–" if math.isnan(found.mape) else f"{found.mape:.1f}%"
    mase = "–" if math.isnan(found.mase) else f"{found.mase:.2f}"
    return [aligned(found.rmse), aligned(found.mae), mape, mase]


def _bands(row: pd.Series) -> list[str]:
    return [f"{aligned(row[f'lower_{at}'])} to {aligned(row[f'upper_{at}'])}" for at in (80, 95)]


def trail_rows(study: Study) -> Rows:
    rows = [[name, tests.adf_text, tests.kpss_text, tests.verdict] for name, tests in study.trail]
    return [["After", "ADF p", "KPSS p", "Verdict"], *rows]


def forecast_rows(study: Study, most: int | None = None) -> Rows:
    table = study.forecast().iloc[:most]
    second = [name for name in table if name == "scenario_b_forecast"]
    return [["Time", "Forecast", *_BANDS, *["Scenario B"] * len(second)]] + [
        [
            stamp(time, study.frequency.name),
            aligned(row["forecast"]),
            *_bands(row),
            *map(aligned, row[second]),
        ]
        for time, row in table.iterrows()
    ]


def total_rows(table: pd.DataFrame) -> Rows:
    rows = [["Period", "Expected", *_BANDS]]
    for name, row in table.iterrows():
        known = actuals_in(int(row["actual_steps"]), int(row["gaps"]))
        label = f"{name} (with {known})" if known else str(name)
        rows.append([label, aligned(row["mean"]), *_bands(row)])
    return rows


def comparison_rows(found: Comparison) -> Rows:
    """Most accurate first."""
    rows = [["Method", *_ERRORS, "80% band held", "95% band held"]]
    for name in found.ranking:
        tested = found.backtests[name]
        rows.append(
            [name, *_errors(tested.accuracy), *(f"{x:.0%}" for x in tested.coverage.values())]
        )
    return rows


def error_rows(study: Study) -> Rows:
    split, model_results = study.split, study.model_results
    fit = accuracy(split.training, model_results.trained.fitted_values, study.forecasts.mase_scale)
    rows = [["Errors", *_ERRORS], ["Training, one step ahead", *_errors(fit)]]
    if (table := model_results.held_out(study.analysis.textbook_bands)) is not None:
        ahead = accuracy(split.held_out, table["forecast"], study.forecasts.mase_scale)
        rows.append(["Hold-out", *_errors(ahead)])
    return rows


def cautions(study: Study) -> list[str]:
    """What a reader of the forecast must know first."""
    series, found = study.data.series, []
    if study.charts_own_model and is_intermittent(study.forecasts.series):
        found.append(
            "Demand is intermittent, which no SARIMA describes. Use the recommended forecast."
        )
    if study.horizon > series.count():
        found.append(
            f"The forecast reaches {counted(study.horizon, study.frequency.unit)} ahead from only "
            f"{series.count():,} values. Trust its first steps at most."
        )
    return found


def unseen_effects(study: Study) -> str | None:
    """A sentence on the user's drivers and shocks that only the hold-out shows."""
    trained, final = (
        fit.estimate.problem.regressors
        for fit in (study.model_results.trained, study.model_results.final)
    )
    own = [*driver_names(study.effects), *shock_groups(study.effects.shocks, study.frequency)]
    if names := [name for name in own if name in final and name not in trained]:
        return (
            f"The training part cannot show the effect of {listed(names)}, so the hold-out "
            "prediction lacks it. The forecast includes it."
        )
    return None


def coefficient_rows(fitted: FittedModel) -> Rows:
    rows = [["Term", "Estimate", "Standard error", "Clearly not zero"]]
    for name, value, error in zip(
        fitted.coefficients.index, fitted.coefficients, fitted.standard_errors, strict=True
    ):
        clear = "–" if math.isnan(error) else "yes" if abs(value) > 1.96 * error else "no"
        rows.append([name, aligned(value), aligned(error, 3), clear])
    return rows


def criteria(study: Study) -> str:
    trained = study.model_results.trained
    refit = " The coefficients are from the refit on all the data." if study.holdout else ""
    return (
        f"On the training part: AICc {trained.aicc:.2f}, AIC {trained.aic:.2f}, "
        f"BIC {trained.bic:.2f}, log-likelihood {trained.loglik:.2f}.{refit}"
    )
