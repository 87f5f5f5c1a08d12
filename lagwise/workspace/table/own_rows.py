"""The rows of a table whose forecast is that of the five steps, as a single series' always is."""

from collections.abc import Hashable
from dataclasses import replace

from lagwise.core.tabulated import Tabulated
from lagwise.errors import LagwiseError
from lagwise.panel.backtest import TableBacktest
from lagwise.panel.hierarchy import Key
from lagwise.panel.scoring import BacktestSums
from lagwise.panel.task import FAILED, SeriesResult, latest_errors, result_of
from lagwise.workspace.choices import Analysis
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.storage.holding import held


def own_key(analysis: Analysis, key: Key) -> Hashable:
    """All that such a row depends on, beside the table's settings and the plan."""
    return key, analysis.own_forecasts[key].without_views, None if key else held(analysis)


def own_row(analysis: Analysis, table: TableBacktest) -> SeriesResult:
    """Of the opened series, forecast across any gap to the table's end."""
    batch = table.batch
    key = analysis.opened
    try:
        forecast = SeriesForecast(analysis)
        lag = batch.lag(forecast.data.series)
        if key:
            forecast = SeriesForecast(analysis.choosing(horizon=lag + batch.settings.horizon))
        series = forecast.study.forecasts.series
        fitted = forecast.fitted
        made = Tabulated.of(forecast.statistical, forecast.levels, lag)
        result = result_of(series, fitted, made, forecast.method, lag, forecast.future)
        cuts = forecast.origins
        if key:
            seen = series.index.get_indexer(table.origins_of(key)) + 1
            cuts = tuple(seen[(seen > 0) & (seen < len(series))].tolist())
        score = _score(forecast, cuts, batch.settings.horizon)
        return replace(result, errors=latest_errors(fitted, lag), score=score, notes=forecast.notes)
    except LagwiseError as error:
        return SeriesResult({FAILED: str(error)})


def _score(forecast: SeriesForecast, cuts: tuple[int, ...], horizon: int) -> BacktestSums:
    forecasts = forecast.study.forecasts
    points = forecasts.backtest(forecast.forecaster, cuts, horizon).points
    series = forecasts.seasonal
    found = []
    for origin, rows in points.groupby("origin"):
        steps = rows.set_index("step").reindex(range(1, horizon + 1))
        actual, mean, median = steps[["actual", "mean", "forecast"]].to_numpy(float).T
        past = series.values.loc[:origin].to_numpy()
        found.append(BacktestSums.of(past, series.period, actual, mean, median))
    return BacktestSums.pooled(found, len(cuts))
