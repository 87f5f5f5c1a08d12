"""Transfer functions and interventions: identifying one, and what the fit says of it."""

import math

import numpy as np
import pandas as pd

from lagwise.core.wording import compact, counted, number, stretch
from lagwise.errors import DataError
from lagwise.reporting.charts import drawing as draw
from lagwise.reporting.charts.drawing import BLUE, GREY, ORANGE, Chart
from lagwise.sarima.fitted import FittedModel
from lagwise.sarima.prewhitening import Prewhitened
from lagwise.sarima.responses import Interval, Response
from lagwise.workspace.steps.inputs import Input, inputs
from lagwise.workspace.steps.study import Study

LEADS_SHOWN = 6
MOST_SHOWN = 4


def cross_correlations(found: Prewhitened, name: str, unit: str) -> Chart:
    correlations = found.correlations
    leads = correlations.leads[:LEADS_SHOWN][::-1]
    values = pd.Series(np.r_[leads, correlations.values]).rename(lambda at: at - len(leads))
    reading = "No lag stands out from chance."
    if (peak := correlations.lag) is not None and (orders := correlations.orders):
        start = f"after {counted(orders[0], unit)}" if orders[0] else "at once"
        end = "decays" if orders[2] else "cuts off"
        reading = (
            f"The response starts {start}, peaks at lag {peak} ({values[peak]:.2f}) and then "
            f"{end}, which points to (b, s, r) = {orders}."
        )
    if correlations.has_feedback:
        reading += " A negative lag stands out: that is feedback, which a transfer function lacks."
    x = draw.axis(f"Lag in {unit}s")
    traces = draw.correlation_bars(values, np.full(len(values), correlations.band))
    return Chart(
        f"Prewhitened cross-correlations with {name}",
        draw.figure(traces, 210, x, draw.axis(hoverformat=".2f")),
        reading,
        f"Both series were filtered by the input's own model, {found.model.name}, which leaves the "
        "input as white noise. The bars are then in proportion to the impulse response: b is the "
        "first lag that stands out, s the lags from there to where a decay begins, and r is 1 if "
        "there is a decay. Bars inside the 95% band could be chance.",
        units="Correlation",
    )


def response_to(study: Study, fitted: FittedModel, shown: Input) -> Chart:
    """An intervention's counterfactual, or else the impulse response."""
    if shown.transfer.input not in fitted.estimate.problem.inputs:
        raise DataError(f"{shown.label} is left out of the model, as it does not vary in the past.")
    response = fitted.response(shown.transfer.input)
    if shown.kind:
        return counterfactual(response, shown.label, study.name, study.frequency.name)
    return impulse_response(response, study.frequency.unit)


def worth_showing(study: Study) -> list[Chart]:
    """Of the first few interventions, and inputs with a transfer function."""
    used = (x for name, x in inputs(study).items() if name in study.final.estimate.problem.inputs)
    found = [each for each in used if each.kind or not each.transfer.is_plain]
    return [response_to(study, study.final, each) for each in found[:MOST_SHOWN]]


def impulse_response(response: Response, unit: str) -> Chart:
    table = response.impulse
    name = response.transfer.input
    transform = response.problem.preprocessing.transform
    scale = "the series" if transform.lam is None else f"the series' {transform.label}"
    reach = (table["upper"] - table["estimate"]).fillna(0).tolist()
    errors = {"array": reach, "color": GREY, "thickness": 1, "width": 2}
    bars = draw.bars(table["estimate"], "Effect", BLUE, width=draw.THIN, error_y=errors)
    reading = f"{name} acts as a ramp, so its effect grows without end."
    if gain := response.gain:
        reading = (
            f"The long-run gain is {_with_interval(gain)}: a lasting rise of 1 in {name} ends by "
            f"moving {scale} that far."
        )
    x = draw.axis(f"Lag in {unit}s")
    return Chart(
        f"Impulse response to {name}",
        draw.figure([bars], 210, x, draw.axis(hoverformat=".4~r")),
        reading,
        "The fitted effect of raising the input by 1 for one period, at each lag after it, with "
        "95% confidence intervals. The bars add up to the long-run gain.",
        units=f"Effect on {scale}",
    )


def counterfactual(response: Response, label: str, units: str, frequency: str) -> Chart:
    series = response.observed
    table = response.counterfactual
    first = int(np.argmax(response.problem.input_values(response.transfer.input) != 0))
    shown = max(first - max(2 * (len(series) - first), 36), 0)
    after = table.iloc[max(first - 1, 0) :]
    start = series.index[first]
    traces = [
        *draw.band(after["lower"], after["upper"], "95% confidence interval", ORANGE, 0.2),
        draw.line(series.iloc[shown:], "Actual", GREY),
        draw.line(after["estimate"], "Without it", ORANGE, 2, "dash"),
    ]
    total = response.cumulative
    without = table["estimate"].iloc[first:].sum()
    share = f", or {total.estimate / without:+.1%}" if series.min() > 0 and without > 0 else ""
    return Chart(
        f"{units} with and without the intervention ({label})",
        draw.figure(traces, 250, legend=True, shapes=[draw.rule(start, label)]),
        f"From {stretch(series.index[first:], frequency)} the cumulative "
        f"effect is {_with_interval(total)}{share}.".replace(" -", " −"),
        "The dashed line is the counterfactual: the series less the fitted effect. Its interval "
        "comes from the uncertainty of that effect. The model takes all that changed at that time "
        "for the intervention's doing.",
        units=units,
    )


def _with_interval(found: Interval) -> str:
    estimate = compact(found.estimate)
    if math.isnan(found.lower):
        return estimate
    return f"{estimate} (95% interval {number(found.lower, 3)} to {number(found.upper, 3)})"
