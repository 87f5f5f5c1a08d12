"""Step 5's sentences, and its small tables as rows of text, for the page and the report alike."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from lagwise.core.wording import aligned, counted, listed, number, p_value, stretch
from lagwise.evaluation.metrics import Accuracy
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.panel.hierarchy import ALL, Members
from lagwise.regressors.zeros.hurdle import is_intermittent
from lagwise.sarima.spec import Preprocessing
from lagwise.sarima.summary import Summary
from lagwise.sarima.tables import Rows
from lagwise.workspace.series import attribution
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import question_of
from lagwise.workspace.series.views import totals_in_view
from lagwise.workspace.steps.reasons import Reason, reason
from lagwise.workspace.steps.study import Study


def trail_rows(study: Study) -> Rows:
    """The tests after each step from the raw series to the chosen one."""
    last = study.preprocessing
    rows = [["After", "ADF p", "KPSS p", "Verdict"]]
    steps = {Preprocessing(period=last.period): "Raw"}
    steps.setdefault(replace(last, d=0, D=0), last.transform.label)
    for D in range(1, last.D + 1):  # first, as d is chosen from what it leaves
        steps[replace(last, d=0, D=D)] = f"D = {D}"
    for d in range(1, last.d + 1):
        steps[replace(last, d=d)] = f"d = {d}"
    for step, name in steps.items():
        tests = study.stage.differenced(step).tests
        rows.append([name, tests.adf_text, tests.kpss_text, tests.verdict])
    return rows


def for_each_scenario(forecast: SeriesForecast, tell: Callable[[SeriesForecast], str]) -> list[str]:
    if not forecast.has_second_scenario:
        return [tell(forecast)]
    return [f"{each.label}: {tell(each)}" for each in forecast.scenarios]


def span_sentence(forecast: SeriesForecast) -> str:
    return totals_in_view(forecast).span(question_of(forecast))


def usual_miss(found: Accuracy) -> str:
    share = "" if math.isnan(found.mape) else f" ({found.mape:.1f}%)"
    return f"{number(found.mae, 3)}{share} on average"


def origins_sentence(forecast: SeriesForecast) -> str:
    times = forecast.data.series.index[list(forecast.origins)]
    return (
        f"The past forecasts start {'from' if len(times) > 1 else 'at'} "
        f"{stretch(times, forecast.frequency.name)}, and look up to "
        f"{counted(forecast.horizon, forecast.frequency.unit)} ahead."
    )


def horizon_reason(forecast: SeriesForecast) -> Reason:
    steps = partial(counted, noun=forecast.frequency.unit)
    return reason("Horizon", forecast.horizon, forecast.suggested_horizon, steps)


def point_reason(forecast: SeriesForecast) -> Reason:
    return reason("Point forecast", forecast.point, forecast.suggested_point, "the {}".format)


def about_intervals(forecast: SeriesForecast) -> str:
    choices = forecast.choices
    if choices.textbook_bands if forecast.charts_own_model else choices.forecaster != RECOMMENDED:
        return "Textbook intervals: they take the model as true, and are usually too narrow."
    return "Calibrated intervals: they allow for past errors and for doubt about the model."


def cautions(forecast: SeriesForecast) -> Iterator[str]:
    """What a reader of the forecast must know first."""
    yield from attribution.far_out_values(forecast)
    yield from (f"{x.sentence} {x.outlook}" for x in forecast.fitted.findings if x.outlook)
    if forecast.charts_own_model and is_intermittent(forecast.study.forecasts.series):
        yield "Demand is intermittent, which no SARIMA describes. Use the recommended forecast."
    overrides = forecast.analysis.plan.overrides
    if (opened := forecast.analysis.opened) not in forecast.analysis.own_forecasts:
        yield (
            "This is the series by itself. Its row under All series also draws on the other "
            "series, so it differs. Choose a model or a driver here, and this becomes its row."
        )
    elif any(ALL in x.series and Members([opened]).under(x.series) for x in overrides):
        yield "Its row under All series also takes its share of the overrides of its totals."
    if forecast.horizon > (known := forecast.data.series.count()):
        yield (
            f"The forecast reaches {counted(forecast.horizon, forecast.frequency.unit)} ahead from "
            f"only {known:,} values. Trust its first steps at most."
        )


def unseen_effects(study: Study) -> str | None:
    """A sentence on the user's drivers and shocks that only the hold-out shows."""
    trained, final = (fit.estimate.problem.regressors for fit in (study.trained, study.final))
    if names := [name for name in study.input_names if name in final and name not in trained]:
        return (
            f"The training part cannot show the effect of {listed(names)}, so the hold-out "
            "prediction lacks it. The forecast includes it."
        )
    return None


def coefficient_rows(summary: Summary) -> Rows:
    rows = [["Term", "Estimate", "Std. error", "z", "p", "95% interval"]]
    for name, value, error, z, p, lower, upper in summary.table.itertuples():
        tests = [f"{z:.2f}", p_value(p), f"{aligned(lower, 3)} to {aligned(upper, 3)}"]
        rows.append(
            [name, aligned(value), aligned(error, 3), *(["–"] * 3 if math.isnan(z) else tests)]
        )
    return rows


def stated_fit(forecast: SeriesForecast, is_final: bool) -> str:
    """Which fit the checks of the user's SARIMA come from, and whether it makes the chart."""
    if not is_final:
        return (
            f"Everything here is from the fit on the training part. {holdout_terms(forecast.study)}"
        )
    use = "makes the forecast"
    if not forecast.charts_own_model:
        use = f"is not the charted forecast, which is {forecast.method}"
    return f"Everything here is from the fit on all the data. The model {use}."


def holdout_terms(study: Study) -> str:
    """What the model that forecasts the hold-out has seen of it."""
    if not study.chooses_again:
        return (
            "Its coefficients did not see the hold-out, but you chose its orders on all the data."
        )
    model = study.trained.model
    final = study.model
    outcome = "the same model" if model == final else f"{model.name} in place of {final.name}"
    return f"The suggestions were made again without the hold-out, and gave {outcome}."
