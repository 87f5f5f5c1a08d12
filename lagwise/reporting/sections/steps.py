"""The report's sections on the five steps: the user's choices, tests and models."""

from lagwise.box_jenkins.sentences import describe
from lagwise.reporting import settings, tables
from lagwise.reporting.blocks import Block, Blocks, Bullets, SheetRows, Table
from lagwise.reporting.charts import forecasts, plot, responses
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.reporting.charts.residuals import inverse_roots, residual_charts
from lagwise.reporting.charts.search import aicc_grid
from lagwise.reporting.charts.transform import transformed
from lagwise.sarima import diagnostics, overfitting
from lagwise.sarima import tables as rows
from lagwise.sarima.equation import equation, multiplied_out
from lagwise.stats.correlogram import pattern
from lagwise.workspace.series import summaries
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.steps import inputs
from lagwise.workspace.steps.side_by_side import side_by_side
from lagwise.workspace.steps.study import Study

LEADERS = 8
LAGS = 24  # in the table of correlations


def data(forecast: SeriesForecast) -> Blocks:
    yield plot.timeline(forecast.study)
    yield settings.choices(settings.data_rows(forecast.study))
    yield from forecast.data.reading.notes
    yield plot.seasonally_adjusted(forecast.study)


def seasons(study: Study) -> Block | None:
    return plot.decomposition(study) if study.stage.plain_period > 1 else None


def transform(study: Study) -> Blocks:
    yield settings.choices(settings.transform_rows(study))
    yield transformed(study)
    yield Table.of_text("", summaries.trail_rows(study))
    terms = "a constant and a trend" if study.choices.test_trend else "a constant"
    yield Table.of_text(
        f"Unit-root tests, with {terms}", rows.unit_root_rows(study.unit_root_tests)
    )


def correlations(study: Study) -> Blocks:
    yield " ".join(pattern(study.correlogram, study.period))
    yield from correlation_charts(study.correlogram, study.period, 190)
    yield Table.of_text("The first lags", rows.correlogram_rows(study.correlogram)[: LAGS + 1])


def cross_correlations(study: Study) -> Blocks:
    for each in inputs.inputs(study).values():
        if each.driver and each.is_used and not each.kind:
            found = inputs.cross_correlations(study, each.driver)
            yield responses.cross_correlations(found, each.label, study.frequency.unit)


def search(study: Study) -> Blocks:
    yield settings.choices(settings.model_rows(study))
    found = [
        [x.model.name, f"{x.aicc:.2f}", f"{x.bic:.2f}", x.caution.partition(":")[0]]
        for x in study.job.search.ranked()[:LEADERS]
    ]
    if found:
        yield Table.of_text("", [["Leading models", "AICc", "BIC", "Remark"], *found])
    yield aicc_grid(study)


def compared(study: Study) -> Blocks:
    found = side_by_side(study)
    if len(found.fits) > 1:
        yield Table.of_text("Models side by side", found.rows, note=found.note)
    yield from (f"{model.name}: {reason}" for model, reason in found.failures.items())


def holdout(study: Study) -> Blocks:
    yield forecasts.fit_and_holdout(study)
    yield tables.errors(study)
    yield summaries.holdout_terms(study) if study.holdout else None
    yield summaries.unseen_effects(study)


def leaderboard_if_searched(study: Study) -> SheetRows:
    return tables.leaderboard(study) if study.is_searched else None


def model(study: Study) -> Blocks:
    final = study.final
    summary = final.summary()
    yield Table.of_text(
        f"{summary.title}, fitted on all the data",
        summaries.coefficient_rows(summary),
        note="; ".join(f"{name}: {value}" for name, value in summary.facts.items()),
    )
    yield Bullets(
        [*equation(final), multiplied_out(final)],
        "The equation, with the backshift operator B and multiplied out",
    )
    yield from (each.sentence for each in describe(final, study.effects, study.frequency))
    yield from responses.worth_showing(study)


def residuals(study: Study) -> Blocks:
    final = study.final
    tests = diagnostics.residual_tests(final.residuals, final.model)
    note = diagnostics.tests_reading(tests)
    yield Table.of_text("Tests of the residuals", rows.residual_test_rows(tests), note=note)
    over_time, acf, _, spread, _, quantiles = residual_charts(final, study.frequency.name)
    yield from (over_time, acf, spread, quantiles)


def terms(study: Study) -> Blocks:
    final = study.final
    if final.model.orders.size:
        yield inverse_roots(final.estimate)
    if len(final.coefficients) > 1:
        yield Table.of_text("Correlations of the estimates", rows.correlation_rows(final))
    if not final.estimate.problem.is_expensive:
        found = overfitting.neighbours(final.estimate)
        yield Table.of_text(
            "Overfitting", rows.neighbour_rows(found), note=overfitting.reading(found)
        )
