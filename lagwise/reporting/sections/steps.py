"""The report's sections on steps 1 to 4, and on the checks of the user's SARIMA."""

from collections.abc import Iterator

from lagwise.regressors import describe
from lagwise.reporting import settings, tables
from lagwise.reporting.blocks import Block, Table
from lagwise.reporting.charts import forecasts, plot
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.reporting.charts.residuals import residual_charts
from lagwise.reporting.charts.transform import transformed
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.equation import equation
from lagwise.stats.correlogram import pattern
from lagwise.workspace.series import summaries
from lagwise.workspace.series.comparison import full_name
from lagwise.workspace.series.forecast import SeriesForecast

LEADERS = 8


def data(forecast: SeriesForecast) -> Iterator[Block]:
    yield plot.timeline(forecast.study)
    yield settings.choices(settings.data_rows(forecast.study))
    yield from forecast.data.reading.notes


def adjusted(forecast: SeriesForecast) -> Block:
    return plot.seasonally_adjusted(forecast.study)


def seasons(forecast: SeriesForecast) -> Block | None:
    return plot.decomposition(forecast.study) if forecast.study.split.plain_period > 1 else None


def transform(forecast: SeriesForecast) -> Iterator[Block]:
    study = forecast.study
    yield settings.choices(settings.transform_rows(study))
    yield transformed(study)
    yield Table.of_text("", summaries.trail_rows(study))


def correlations(forecast: SeriesForecast) -> Iterator[Block]:
    study = forecast.study
    yield " ".join(pattern(study.correlogram, study.period))
    yield from correlation_charts(study.correlogram, study.period, 190)


def search(forecast: SeriesForecast) -> Iterator[Block]:
    yield settings.choices(settings.model_rows(forecast.study))
    if leaders := forecast.study.job.search.ranked()[:LEADERS]:
        rows = [[full_name(each.model), f"{each.aicc:.2f}", each.status] for each in leaders]
        yield Table.of_text("", [["Leading models", "AICc", "Status"], *rows])


def leaderboard_if_searched(forecast: SeriesForecast) -> Table | None:
    return tables.leaderboard(forecast) if forecast.study.is_searched else None


def model(forecast: SeriesForecast) -> Iterator[Block | None]:
    study = forecast.study
    final = study.model_results.final
    yield forecasts.fit_and_holdout(study)
    yield Table.of_text("", summaries.error_rows(study))
    yield summaries.unseen_effects(study)
    summary = final.summary()
    yield Table.of_text(
        f"{summary.title}, fitted on all the data",
        summaries.coefficient_rows(summary),
        note="; ".join(f"{name}: {value}" for name, value in summary.facts.items()),
    )
    yield from equation(final)
    yield from (each.sentence for each in describe(final, study.effects, study.frequency))


def residuals(forecast: SeriesForecast) -> Iterator[Block]:
    final = forecast.study.model_results.final
    yield ljung_box(final.residuals, final.model).reading
    yield from residual_charts(final, forecast.frequency.name)[:3]
