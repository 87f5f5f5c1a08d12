"""One HTML file that opens offline and prints: a page for a manager, and then an appendix."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from lagwise.errors import LagwiseError
from lagwise.forecasters import explanation
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.verdicts import coverage_sentence
from lagwise.regressors import describe
from lagwise.reporting import markup, settings
from lagwise.reporting.charts import attribution as attribution_charts
from lagwise.reporting.charts import forecasts, plot, transform
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.reporting.charts.residuals import residual_charts
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.equation import equation
from lagwise.stats.correlogram import pattern
from lagwise.workspace.planning import review
from lagwise.workspace.results import attribution, summaries
from lagwise.workspace.results.comparison import charted_name, compare, full_name
from lagwise.workspace.results.key_figures import KeyFigures, is_counted
from lagwise.workspace.results.views import viewed
from lagwise.workspace.steps import reasons
from lagwise.workspace.study import Study

Html = Iterator[str]
Part = Callable[[Study], Html]
MOST_ROWS = 60
LEADERS = 8


def report(study: Study) -> str:
    study.forecast()  # without a forecast there is nothing to report
    sections: dict[str, Sequence[Part]] = {
        "The forecast in numbers": [_numbers, _totals],
        "What it is made of": [_components, _method],
        "How good it is": [_backtest, _since_last_time],
        "The data": [_data, _adjusted],
    }
    if study.has_model:
        sections["The SARIMA: transform and correlations"] = [_seasons, _transform, _correlations]
        sections["The SARIMA: model and checks"] = [_search, _model, _residuals]
    body = [_joined(study, [_headline, _drivers, _trust]), '<h2 class="appendix">Appendix</h2>']
    for title, parts in sections.items():
        body.append(f"<details><summary>{title}</summary>{_joined(study, parts)}</details>")
    return markup.document(f"Forecast of {study.subject}", study.analysis.source.name, body)


def _joined(study: Study, parts: Sequence[Part]) -> str:
    body: list[str] = []
    for part in parts:
        try:
            body.extend(part(study))
        except LagwiseError as error:
            body.append(markup.text(str(error)))
    return "\n".join(body)


def _choices(rows: list[settings.Row]) -> str:
    return markup.table([("Choice", "Value", "Reason"), *rows], "choices")


def _headline(study: Study) -> Html:
    yield markup.figures(summaries.headline(study))
    saved = study.saved()
    yield markup.text(*summaries.cautions(study), saved.sentence if saved else None)
    yield markup.chart(forecasts.future(study, viewed(study)))
    if is_counted(study):
        yield markup.text(*summaries.for_each_scenario(study, lambda figures: figures.stock))


def _drivers(study: Study) -> Html:
    yield "<h2>What drives it</h2>"
    parts = [*attribution.component_sentences(study)[:5], *attribution.effect_sentences(study)[:4]]
    yield markup.bullets(
        [*parts, *attribution.assumption_sentences(study), *attribution.override_sentences(study)]
    )


def _trust(study: Study) -> Html:
    yield "<h2>How far to trust it</h2>"
    found = compare(study, study.has_model)
    yield f'<div class="verdict">{markup.text(found.verdict.sentence)}</div>'
    if found.has_points:
        tested = found.backtests[found.charted]
        yield markup.text(f"{summaries.usual_miss(tested)} {coverage_sentence(tested)}")
    yield markup.text(f"Method: {charted_name(study)}. {reasons.bands(study)}")


def _numbers(study: Study) -> Html:
    yield _choices(settings.forecast_rows(study))
    yield markup.table(summaries.forecast_rows(study, MOST_ROWS))
    if study.analysis.effects.drivers:
        yield "<h3>The future values that it assumes</h3>"
        yield markup.table(summaries.assumption_rows(study, MOST_ROWS))
    if study.horizon > MOST_ROWS:
        yield markup.text(f"These are the first {MOST_ROWS} of {study.horizon:,} steps.")
    yield markup.text(
        "The value is as likely to fall above the median as below it. Totals are sums of means."
    )


def _totals(study: Study) -> Html:
    figures = KeyFigures(study)
    yield f"<h3>{'Averages' if figures.question.average else 'Totals'}</h3>"
    if figures.totals.units:
        yield markup.table(summaries.total_rows(study))
    yield markup.text(*summaries.span_sentences(study), figures.totals.note)


def _components(study: Study) -> Html:
    yield markup.chart(attribution_charts.components(study))
    yield markup.text(*study.notes)


def _method(study: Study) -> Html:
    if study.analysis.forecaster == RECOMMENDED:
        future = attribution.assumed_drivers(study)
        found = study.forecasts.recommended_fit.members(study.horizon, future)
        yield markup.text(explanation.RECIPE)
        yield markup.bullets(f"{each.name}: {each.detail}" for each in found)


def _backtest(study: Study) -> Html:
    found = compare(study, study.has_model)
    yield markup.text(
        summaries.origins_sentence(study) if found.has_points else found.verdict.sentence
    )
    if found.has_points:
        yield markup.table(summaries.comparison_rows(found))
        yield markup.text(*found.caveats)
        yield markup.chart(forecasts.past_forecasts(study, found))
        yield markup.chart(forecasts.error_by_horizon(study, found))


def _since_last_time(study: Study) -> Html:
    if update := study.analysis.update:
        yield markup.text(review.update_sentence(update))
        yield markup.chart(forecasts.last_forecast(study))


def _data(study: Study) -> Html:
    yield markup.chart(plot.timeline(study))
    yield _choices(settings.data_rows(study))
    yield markup.text(*study.data.reading.notes)


def _adjusted(study: Study) -> Html:
    yield markup.chart(plot.seasonally_adjusted(study))


def _seasons(study: Study) -> Html:
    if study.split.plain_period > 1:
        yield markup.chart(plot.decomposition(study))


def _transform(study: Study) -> Html:
    yield _choices(settings.transform_rows(study))
    yield markup.chart(transform.transformed(study))
    yield markup.table(summaries.trail_rows(study))


def _correlations(study: Study) -> Html:
    yield markup.text(" ".join(pattern(study.correlogram, study.period)))
    yield from map(markup.chart, correlation_charts(study.correlogram, study.period, 190))


def _search(study: Study) -> Html:
    yield _choices(settings.model_rows(study))
    if leaders := study.job.search.ranked()[:LEADERS]:
        rows = [[full_name(each.model), f"{each.aicc:.2f}", each.status] for each in leaders]
        yield markup.table([["Leading models", "AICc", "Status"], *rows])


def _model(study: Study) -> Html:
    final = study.model_results.final
    yield markup.chart(forecasts.fit_and_holdout(study))
    yield markup.table(summaries.error_rows(study))
    yield markup.text(summaries.unseen_effects(study))
    summary = final.summary()
    yield f"<h3>{escape(summary.title)}, fitted on all the data</h3>"
    yield markup.text("; ".join(f"{name}: {value}" for name, value in summary.facts.items()))
    yield markup.table(summaries.coefficient_rows(summary))
    yield markup.text(*equation(final))
    yield markup.text(*(each.sentence for each in describe(final, study.effects, study.frequency)))


def _residuals(study: Study) -> Html:
    final = study.model_results.final
    yield markup.text(ljung_box(final.residuals, final.model).reading)
    yield from map(markup.chart, residual_charts(final, study.frequency.name)[:3])
