"""The report's sections on the forecast of one series."""

from lagwise.evaluation.surprises import conclusion
from lagwise.forecasters import explanation
from lagwise.forecasters.recommended import RECOMMENDED
from lagwise.forecasters.verdicts import coverage_sentence
from lagwise.reporting import settings, tables
from lagwise.reporting.blocks import Block, Blocks, Bullets, Callout, Figures, SheetRows
from lagwise.reporting.charts import attribution as attribution_charts
from lagwise.reporting.charts import forecasts as charts
from lagwise.workspace.series import attribution, summaries
from lagwise.workspace.series.comparison import compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import headline, is_counted, stock_sentence


def forecast_sheet(forecast: SeriesForecast) -> SheetRows:
    return tables.to_fill_in(tables.forecast_table(forecast))


def outlook(forecast: SeriesForecast) -> Blocks:
    yield Figures(headline(forecast))
    yield from summaries.cautions(forecast)
    if saved := forecast.saved:
        yield saved.sentence
    yield charts.future(forecast)
    if is_counted(forecast):
        yield from summaries.for_each_scenario(forecast, stock_sentence)


def drivers(forecast: SeriesForecast) -> Bullets:
    return Bullets(
        [
            *attribution.component_sentences(forecast)[:5],
            *attribution.effect_sentences(forecast)[:4],
            *attribution.assumption_sentences(forecast),
        ]
    )


def trust(forecast: SeriesForecast) -> Blocks:
    found = compare(forecast, forecast.has_model)
    yield Callout(found.verdict.sentence)
    if tested := found.backtests.get(found.charted):
        yield f"It missed by {summaries.usual_miss(tested.accuracy)}. {coverage_sentence(tested)}"
    yield f"Method: {forecast.method}. {summaries.about_intervals(forecast)}"


def latest(forecast: SeriesForecast) -> Block:
    table = forecast.check()
    is_unusual = table["unusual"].any()
    return charts.latest_values(forecast.study, table) if is_unusual else conclusion(table)


def numbers(forecast: SeriesForecast) -> Blocks:
    yield settings.choices(settings.forecast_rows(forecast))
    yield tables.charted(forecast)


def totals(forecast: SeriesForecast) -> Blocks:
    yield tables.by_period(forecast)
    yield from summaries.for_each_scenario(forecast, summaries.span_sentence)


def components(forecast: SeriesForecast) -> Blocks:
    yield attribution_charts.components(forecast)
    yield from forecast.notes


def method(forecast: SeriesForecast) -> Blocks:
    if forecast.choices.forecaster == RECOMMENDED:
        found = forecast.fitted.members(forecast.horizon, forecast.assumed_drivers)
        yield explanation.RECIPE
        yield Bullets([f"{each.name}: {each.detail}" for each in found])


def backtest(forecast: SeriesForecast) -> Blocks:
    found = compare(forecast, forecast.has_model)
    yield tables.comparison(found)
    yield summaries.origins_sentence(forecast)
    yield from found.caveats
    yield charts.past_forecasts(forecast, found)
    yield charts.error_by_horizon(forecast, found)
