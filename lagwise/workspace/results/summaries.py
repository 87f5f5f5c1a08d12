"""Step 5's tables as rows of text, the header first, for the page and the report alike."""

import math
from collections.abc import Callable

import pandas as pd

from lagwise.core.wording import aligned, counted, listed, number, p_value, stamp
from lagwise.evaluation.backtest import Backtest
from lagwise.evaluation.metrics import Accuracy, accuracy
from lagwise.regressors.hurdle import is_intermittent
from lagwise.regressors.naming import driver_names, shock_groups
from lagwise.sarima.summary import Summary
from lagwise.workspace.planning.focus import decisive_choices
from lagwise.workspace.results import attribution
from lagwise.workspace.results.comparison import Comparison, charted_name
from lagwise.workspace.results.key_figures import (
    KeyFigure,
    KeyFigures,
    figures_by_scenario,
)
from lagwise.workspace.results.totals import actuals_in
from lagwise.workspace.results.views import totals_in_view, viewed
from lagwise.workspace.study import Study

Rows = list[list[str]]
_ERRORS = ["MAE", "RMSE", "MAPE", "MASE"]


def _errors(found: Accuracy) -> list[str]:
    mape = "–" if math.isnan(found.mape) else f"{found.mape:.1f}%"
    mase = "–" if math.isnan(found.mase) else f"{found.mase:.2f}"
    return [aligned(found.mae), aligned(found.rmse), mape, mase]


def _band_names(levels: tuple[float, ...]) -> list[str]:
    return [f"{level:g}% band" for level in levels]


def _bands(row: pd.Series, levels: tuple[float, ...]) -> list[str]:
    ends = (row[[f"lower_{at:g}", f"upper_{at:g}"]] for at in levels)
    return [" to ".join(map(aligned if (each % 1).any() else number, each)) for each in ends]


def trail_rows(study: Study) -> Rows:
    rows = [[name, tests.adf_text, tests.kpss_text, tests.verdict] for name, tests in study.trail]
    return [["After", "ADF p", "KPSS p", "Verdict"], *rows]


def headline(study: Study) -> list[KeyFigure]:
    main, *others = figures_by_scenario(study)
    second = [each.whole()._replace(label=f"In {each.name.replace('S', 's')}") for each in others]
    return [main.headline[0], *second, *main.headline[1:]]


def for_each_scenario(study: Study, tell: Callable[[KeyFigures], str]) -> list[str]:
    return [
        f"{each.name}: " * study.has_second_scenario + tell(each)
        for each in figures_by_scenario(study)
    ]


def span_sentences(study: Study) -> list[str]:
    return for_each_scenario(
        study, lambda each: " ".join(filter(None, totals_in_view(study, each).span(each.question)))
    )


def forecast_rows(study: Study, most: int | None = None) -> Rows:
    """As charted."""
    shown, levels = viewed(study), study.analysis.levels
    table = shown.table.rename(columns={"scenario_b_forecast": "Scenario B"})
    table = table.rename(columns={"mean": "Mean", "scenario_b_mean": "Scenario B, mean"})
    more = [name for name in ("Mean", "Scenario B", "Scenario B, mean") if name in table]
    title = "Median" if shown.name == "level" else f"{shown.label}{shown.unit and ' in %'}"
    return [["Time", title, *more, *_band_names(levels)]] + [
        [
            stamp(time, study.frequency.name),
            *map(aligned, row[["forecast", *more]]),
            *_bands(row, levels),
        ]
        for time, row in table.iloc[:most].iterrows()
    ]


def total_rows(study: Study) -> Rows:
    """By the chosen unit of time, which there must be."""
    found, levels = figures_by_scenario(study), study.analysis.levels
    question, unit = found[0].question, found[0].totals.unit_for(found[0].question)
    main, *others = (
        totals_in_view(study, each).table(str(unit), bool(question.average)) for each in found
    )
    levels = (found[0].main_level,) if others else levels
    names = [each.name for each in found] if others else ["Expected"]
    told = totals_in_view(study, found[0]).told
    rows = [["Period", *(cell for name in names for cell in (name, *_band_names(levels)))]]
    for period, first in main.iterrows():
        known = actuals_in(int(first["actual_steps"]), int(first["gaps"]))
        rows.append([f"{period} (with {known})" if known else str(period)])
        for row in (first, *(table.loc[period] for table in others)):
            ends = ((row[f"lower_{at:g}"], row[f"upper_{at:g}"]) for at in levels)
            rows[-1] += [told(row["mean"]), *(f"{told(low)} to {told(high)}" for low, high in ends)]
    return rows


def component_rows(study: Study, scenario: int = 0, most: int | None = None) -> Rows:
    table = attribution.components(study, scenario).iloc[:most]
    return [["Time", "Forecast", *table]] + [
        [stamp(time, study.frequency.name), aligned(row.sum()), *map(aligned, row)]
        for time, row in table.iterrows()
    ]


def assumption_rows(study: Study, most: int | None = None) -> Rows:
    """The drivers' future values in each scenario."""
    tables = [attribution.assumed_drivers(study, each) for each in study.scenarios]
    if study.has_second_scenario:
        tables = [table.add_suffix(f", {name}") for table, name in zip(tables, "AB", strict=True)]
    table = pd.concat(tables, axis=1).iloc[:most]
    return [["Time", *table]] + [
        [stamp(time, study.frequency.name), *map(aligned, row)] for time, row in table.iterrows()
    ]


def usual_miss(tested: Backtest) -> str:
    found = tested.accuracy
    share = "" if math.isnan(found.mape) else f" ({found.mape:.1f}%)"
    return f"It missed by {number(found.mae, 3)}{share} on average."


def origins_sentence(study: Study) -> str:
    index, cuts = study.data.series.index, study.origins
    ends = dict.fromkeys(stamp(index[cut], study.frequency.name) for cut in (cuts[0], cuts[-1]))
    when = ("from " if cuts[1:] else "at ") + " to ".join(ends)
    return (
        f"The past forecasts start {when}, and look up to "
        f"{counted(study.horizon, study.frequency.unit)} ahead."
    )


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
    series, found = study.data.series, attribution.far_out_values(study)
    if study.charts_own_model and is_intermittent(study.forecasts.series):
        found.append(
            "Demand is intermittent, which no SARIMA describes. Use the recommended forecast."
        )
    if study.analysis.table and study.analysis.focus not in decisive_choices(study.analysis):
        found.append(
            "This is the series by itself. Its row under All series also draws on the other "
            "series, so it differs. Choose a model or a driver here, and this becomes its row."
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


def coefficient_rows(summary: Summary) -> Rows:
    rows = [["Term", "Estimate", "Std. error", "z", "p", "95% interval"]]
    for name, value, error, z, p, lower, upper in summary.table.itertuples():
        tests = [f"{z:.2f}", p_value(p), f"{aligned(lower, 3)} to {aligned(upper, 3)}"]
        rows.append(
            [name, aligned(value), aligned(error, 3), *(["–"] * 3 if math.isnan(z) else tests)]
        )
    return rows


def stated_fit(study: Study, is_final: bool) -> str:
    """Which fit the checks of the user's SARIMA come from, and whether it makes the chart."""
    which = "all the data" if is_final else "the training part, as in step 4"
    use = "makes the forecast" if is_final else "is refitted on all the data to forecast"
    if not study.charts_own_model:
        use = f"is not the charted forecast, which is {charted_name(study)}"
    return f"Everything here is from the fit on {which}. The model {use}."
