"""The forecast of one series, and its background, as tables."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lagwise.core.distribution import LEVELS
from lagwise.core.wording import aligned, number, stamp
from lagwise.evaluation.metrics import accuracy
from lagwise.reporting.blocks import Column, SheetRows, Table, column
from lagwise.reporting.csv_text import timed
from lagwise.reporting.settings import settings
from lagwise.workspace.series import attribution
from lagwise.workspace.series.comparison import Comparison, compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import main_level, question_of, totals_ahead
from lagwise.workspace.series.totals import actuals_in, interval
from lagwise.workspace.series.views import totals_in_view, viewed
from lagwise.workspace.steps.study import Study


def _or_dash(pattern: str) -> Callable[[float], str]:
    return lambda value: "–" if math.isnan(value) else pattern.format(value)


_ERRORS = [
    column("MAE", show=aligned),
    column("RMSE", show=aligned),
    column("MAPE", show=_or_dash("{:.1f}%")),
    column("MASE", show=_or_dash("{:.2f}")),
]


def forecast_table(forecast: SeriesForecast) -> pd.DataFrame:
    """The levels, and then the charted view if that is another."""
    table = forecast.forecast()
    shown = viewed(forecast)
    if shown.name != "level":
        table = table.join(shown.table.add_prefix(f"{shown.name}_{shown.unit and 'percent_'}"))
    return timed(table)


def to_fill_in(forecast: pd.DataFrame) -> pd.DataFrame:
    """With two last columns for overrides, which lagwise takes back in."""
    blank = pd.DataFrame({"override": math.nan, "reason": None}, forecast.index)
    return pd.concat([forecast, blank], axis=1)


def _time(forecast: SeriesForecast) -> Column:
    return column("Time", show=partial(stamp, frequency=forecast.frequency.name))


def _interval(level: float, show: Callable[[float], str] = aligned, prefix: str = "") -> Column:
    def cell(row: pd.Series) -> str:
        is_whole = not (row[f"{prefix}lower_{level:g}"] % 1 or row[f"{prefix}upper_{level:g}"] % 1)
        return interval(row, level, number if is_whole else show, prefix)

    return Column(f"{level:g}% interval", cell)


def charted(forecast: SeriesForecast) -> Table:
    shown = viewed(forecast)
    other = "mean" if forecast.point == "median" else "median"
    title = f"Forecast ({forecast.point})" if shown.name == "level" else shown.label
    headers = {
        "forecast": f"{title} in %" if shown.unit else title,
        other: other.capitalize(),
        "scenario_b_forecast": "Scenario B",
    }
    lines = (
        column(header, name, aligned) for name, header in headers.items() if name in shown.table
    )
    frame = timed(shown.table)
    return Table("", frame, [_time(forecast), *lines, *map(_interval, forecast.levels)])


def _for_scenarios(
    forecast: SeriesForecast, table: Callable[[SeriesForecast], pd.DataFrame]
) -> pd.DataFrame:
    """One under the other."""
    tables = {"AB"[each.scenario]: table(each) for each in forecast.scenarios}
    return pd.concat(tables, names=["scenario"]).reset_index(0)


def totals(forecast: SeriesForecast) -> SheetRows:
    """Of the levels: over the whole horizon, and by the chosen unit of time."""

    def of(scenario: SeriesForecast) -> pd.DataFrame:
        found = totals_ahead(scenario)
        asked = question_of(scenario)
        table = pd.DataFrame([found.whole(asked.average)], ["Whole horizon"])
        if unit := found.unit_for(asked):
            table = pd.concat([table, found.table(unit, asked.average)])
        return table.rename(columns={"value": "average" if asked.average else "total"}).reset_index(
            names="period"
        )

    return _for_scenarios(forecast, of)


def by_period(forecast: SeriesForecast) -> Table | None:
    """Of the charted view, by the chosen unit of time."""
    main = totals_in_view(forecast)
    asked = question_of(forecast)
    if not (unit := main.unit_for(asked)):
        return None

    def period(row: pd.Series) -> str:
        known = actuals_in(row["actual_steps"], row["gaps"])
        return f"{row.name} (with {known})" if known else row.name

    headers = {"": "Forecast"}
    levels = forecast.levels
    if forecast.has_second_scenario:
        headers = {"": "Scenario A", "scenario_b_": "Scenario B"}
        levels = (main_level(forecast),)
    columns = [Column("Period", period)]
    for prefix, header in headers.items():
        columns.append(column(header, f"{prefix}value", main.told))
        columns += [_interval(level, main.told, prefix) for level in levels]
    frame = forecast.by_scenario(lambda each: totals_in_view(each).table(unit, asked.average))
    return Table(
        "Averages" if asked.average else "Totals", frame, columns, main.note(asked.average)
    )


def daily_peaks(forecast: SeriesForecast) -> Table | None:
    if not 0 < forecast.frequency.days < 1:
        return None
    frame = _for_scenarios(forecast, lambda each: totals_ahead(each).daily_peaks())
    columns = [
        column("Day"),
        *([column("Scenario")] if forecast.has_second_scenario else []),
        column("Time", show="{:%H:%M}".format),
        column("Peak", show=aligned),
        *map(_interval, forecast.levels),
    ]
    note = (
        "The time is that of the day's highest forecast. The peak is the median of the day's "
        "highest value over simulated futures, whenever it comes, so it is a little higher."
    )
    return (
        Table("Daily peaks", frame.reset_index(names="day"), columns, note) if len(frame) else None
    )


def future_values(forecast: SeriesForecast) -> Table | None:
    """The drivers' values that each scenario assumes, and whether they were given or forecast."""
    if not forecast.choices.effects.drivers:
        return None

    def of(scenario: SeriesForecast) -> pd.DataFrame:
        values = scenario.assumed_drivers.stack().rename_axis(["time", "driver"])
        origins = np.where(scenario.future.stack().isna(), "forecast", "given")
        return values.reset_index(name="value").assign(origin=origins)

    columns = [
        _time(forecast),
        *map(column, ("Scenario", "Driver", "Origin")),
        column("Value", show=aligned),
    ]
    return Table("The future values that it assumes", _for_scenarios(forecast, of), columns)


def components(forecast: SeriesForecast) -> SheetRows:
    return _for_scenarios(forecast, lambda each: timed(attribution.components(each)))


def components_of(scenario: SeriesForecast) -> Table:
    parts = attribution.components(scenario)
    columns = (column(name, name, aligned) for name in ("Forecast", *parts))
    return Table("", timed(parts.assign(Forecast=parts.sum(axis=1))), [_time(scenario), *columns])


def effects(forecast: SeriesForecast) -> SheetRows:
    if not (sentences := attribution.effect_sentences(forecast)):
        return None
    return (
        pd.DataFrame({"sentence": sentences})
        if forecast.charts_own_model
        else forecast.fitted.effects
    )


def backtest(forecast: SeriesForecast) -> Table:
    return comparison(compare(forecast, forecast.has_model))


def comparison(found: Comparison) -> Table:
    """Most accurate first."""
    charted = found.tested
    frame = pd.DataFrame(
        {"method": name, "charted": tested is charted, "origins": tested.n_origins}
        | {key: getattr(tested.accuracy, key) for key in ("mae", "rmse", "mape", "mase", "wape")}
        | {f"held_{level}": share for level, share in tested.coverage.items()}
        for name, tested in found.backtests.items()
    )
    coverage = (column(f"{x}% coverage", f"held_{x}", "{:.0%}".format) for x in LEVELS)
    return Table("", frame, [column("Method"), *_ERRORS, *coverage])


def errors(study: Study) -> Table:
    """Of the model of the training part."""
    split = study.split
    scale = study.forecasts.mase_scale
    found = {
        "Training, one step ahead": accuracy(split.training, study.trained.fitted_values, scale)
    }
    if study.holdout:
        found["Hold-out"] = accuracy(split.held_out, study.held_out["forecast"], scale)
    return Table(
        "", pd.DataFrame(found.values()).assign(errors=list(found)), [column("Errors"), *_ERRORS]
    )


def fitted(study: Study) -> SheetRows:
    """From the fit on all the data. Residuals are in original units."""
    table = pd.DataFrame({"actual": study.split.whole, "fitted": study.final.fitted_values})
    return timed(table.assign(residual=table["actual"] - table["fitted"]))


def leaderboard(study: Study) -> SheetRows:
    """Of a cancelled search, the models that were fitted."""
    if not study.job.search.stop:
        study.job.finish()
    return study.job.search.table()


AS_CSV: dict[str, Callable[[SeriesForecast], SheetRows]] = {
    "forecast": forecast_table,
    "totals": totals,
    "components": components,
    "effects": effects,
    "backtest": backtest,
    "adjusted": lambda forecast: timed(forecast.study.forecasts.seasonal_adjustment),
    "fitted": lambda forecast: fitted(forecast.study),
    "leaderboard": lambda forecast: leaderboard(forecast.study),
    "settings": settings,
}
