"""One HTML file that tells the whole analysis, opens offline and prints."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from html import escape
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from lagwise.errors import LagwiseError
from lagwise.forecasters import explanation
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.regressors import describe
from lagwise.reporting import settings
from lagwise.reporting.charts import forecasts, plot, transform
from lagwise.reporting.charts.correlations import correlation_charts
from lagwise.reporting.charts.drawing import CONFIG, Chart
from lagwise.reporting.charts.residuals import residual_charts
from lagwise.reporting.charts.thinning import for_screen
from lagwise.sarima.diagnostics import ljung_box
from lagwise.sarima.equation import equation
from lagwise.stats.correlogram import pattern
from lagwise.version import __version__
from lagwise.workspace import summaries, updating
from lagwise.workspace.comparison import compare, full_name
from lagwise.workspace.study import Study
from lagwise.workspace.totals import Totals

Html = Iterator[str]
MOST_ROWS = 60
LEADERS = 8


def report(study: Study) -> str:
    study.forecast()  # without a forecast there is nothing to report
    sections: dict[str, Sequence[Callable[[Study], Html]]] = {
        "The forecast": [_forecast, _totals],
        "How good it is": [_backtest, _since_last_time],
        "1. The data": [_data, _seasons],
        "2. Transform and differences": [_transform],
        "3. Correlations": [_correlations],
        "4. The model": [_search, _model, _residuals],
    }
    body = []
    for title, parts in sections.items():
        body.append(f"<h2>{title}</h2>")
        for part in parts:
            try:
                body.extend(part(study))
            except LagwiseError as error:
                body.append(_text(str(error)))
    template = Template(files("lagwise.reporting").joinpath("report.html").read_text("utf-8"))
    return template.substitute(
        title=escape(f"Forecast of {study.name}"),
        byline=escape(
            f"From {study.analysis.source.name}, on {date.today()}, by lagwise {__version__}"
        ),
        body="\n".join(body),
        plotly=get_plotlyjs(),
        config=json.dumps(CONFIG | {"responsive": True}),
    )


def _text(*sentences: str | None) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence)


def _table(rows: Sequence[Iterable[str]], css: str = "") -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line(cells, "td") for cells in rows[1:])
    return f'<table class="{css}"><thead>{line(rows[0], "th")}</thead><tbody>{body}</tbody></table>'


def _choices(rows: list[settings.Row]) -> str:
    return _table([("Choice", "Value", "Reason"), *rows], "choices")


def _chart(chart: Chart) -> str:
    figure = escape(json.dumps(for_screen(chart.figure)))
    return (
        f"<figure><h3>{escape(chart.title)}</h3>{_text(chart.reading)}"
        f'<div data-figure="{figure}"></div></figure>'
    )


def _forecast(study: Study) -> Html:
    yield _text(*summaries.cautions(study))
    yield _chart(forecasts.future(study))
    yield _choices(settings.forecast_rows(study))
    if study.analysis.forecaster == RECOMMENDED:
        found = explanation.members(study.forecasts.recommended_fit, study.horizon, study.future())
        yield _text(explanation.RECIPE, *(f"{each.name}: {each.detail}" for each in found))
    yield _text(*study.notes)
    yield _table(summaries.forecast_rows(study, MOST_ROWS))
    if study.horizon > MOST_ROWS:
        yield _text(f"These are the first {MOST_ROWS} of {study.horizon:,} steps.")
    yield _text("The forecast is the median: the value is as likely to fall above it as below.")


def _totals(study: Study) -> Html:
    totals, question = (
        Totals(study.distribution(), study.split.whole, study.frequency),
        study.analysis.question,
    )
    yield f"<h3>{'Averages' if question.average else 'Totals'}</h3>"
    if unit := totals.unit_for(question):
        yield _table(summaries.total_rows(totals.table(unit, question.average)))
    yield _text(*totals.span(question), totals.note)


def _backtest(study: Study) -> Html:
    found = compare(study)
    yield f'<div class="verdict">{_text(found.verdict.sentence)}</div>'
    if found.has_points:
        yield _table(summaries.comparison_rows(found))
        yield _text(*found.caveats)
        yield _chart(forecasts.past_forecasts(study, found))
        yield _chart(forecasts.error_by_horizon(study, found))


def _since_last_time(study: Study) -> Html:
    if update := study.analysis.update:
        yield _text(updating.revisions_reading(update))
        yield _chart(forecasts.last_forecast(study, update))


def _data(study: Study) -> Html:
    yield _chart(plot.timeline(study))
    yield _choices(settings.data_rows(study))
    yield _text(*study.data.reading.notes)


def _seasons(study: Study) -> Html:
    if study.split.plain_period > 1:
        yield _chart(plot.decomposition(study))


def _transform(study: Study) -> Html:
    yield _choices(settings.transform_rows(study))
    yield _chart(transform.transformed(study))
    yield _table(summaries.trail_rows(study))


def _correlations(study: Study) -> Html:
    yield _text(" ".join(pattern(study.correlogram, study.period)))
    yield from map(_chart, correlation_charts(study.correlogram, study.period, 190))


def _search(study: Study) -> Html:
    yield _choices(settings.model_rows(study))
    if leaders := study.job.search.ranked()[:LEADERS]:
        rows = [[full_name(each.model), f"{each.aicc:.2f}", each.status] for each in leaders]
        yield _table([["Leading models", "AICc", "Status"], *rows])


def _model(study: Study) -> Html:
    final = study.model_results.final
    yield _chart(forecasts.fit_and_holdout(study))
    yield _table(summaries.error_rows(study))
    yield _text(summaries.unseen_effects(study), summaries.criteria(study), *equation(final))
    yield _table(summaries.coefficient_rows(final))
    yield _text(*(each.sentence for each in describe(final, study.effects, study.frequency)))


def _residuals(study: Study) -> Html:
    trained = study.model_results.trained
    yield _text(ljung_box(trained.residuals, trained.model).reading)
    yield from map(_chart, residual_charts(trained, study.frequency.name)[:3])
