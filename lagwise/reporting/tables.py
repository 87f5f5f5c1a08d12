"""The forecast of one series, and its background, as tables."""

import math
from collections.abc import Callable

import pandas as pd

from lagwise.core.wording import aligned, number, stamp
from lagwise.errors import TooShortError
from lagwise.reporting.blocks import Column, Table, column
from lagwise.reporting.csv_text import timed
from lagwise.reporting.settings import settings
from lagwise.workspace.series import attribution
from lagwise.workspace.series.comparison import Comparison, compare
from lagwise.workspace.series.forecast import SeriesForecast
from lagwise.workspace.series.key_figures import KeyFigures, figures_by_scenario
from lagwise.workspace.series.totals import actuals_in
from lagwise.workspace.series.views import totals_in_view, viewed


def forecast_table(forecast: SeriesForecast) -> pd.DataFrame:
    """The levels, and then the charted view if that is another."""
    table, shown = forecast.forecast(), viewed(forecast)
    if shown.name != "level":
        table = table.join(shown.table.add_prefix(f"{shown.name}_{shown.unit and 'percent_'}"))
    return timed(table)


def to_fill_in(forecast: pd.DataFrame) -> Table:
    """With two last columns for overrides, which lagwise takes back in."""
    blank = pd.DataFrame({"override": math.nan, "reason": None}, forecast.index)
    return Table("Forecast", pd.concat([forecast, blank], axis=1))


def _time(forecast: SeriesForecast) -> Column:
    return column("Time", "time", lambda time: stamp(time, forecast.frequency.name))


def _interval(level: float, show: Callable[[float], str], prefix: str = "") -> Column:
    def cells(frame: pd.DataFrame) -> list[str]:
        ends = frame[[f"{prefix}lower_{level:g}", f"{prefix}upper_{level:g}"]].to_numpy()
        return [" to ".join(map(show if (each % 1).any() else number, each)) for each in ends]

    return Column(f"{level:g}% interval", cells)


def charted(forecast: SeriesForecast) -> Table:
    shown, other = viewed(forecast), "mean" if forecast.point == "median" else "median"
    title = f"{shown.label}{shown.unit and ' in %'}"
    if shown.name == "level":
        title = f"Forecast ({forecast.point})"
    beside = {other: other.capitalize(), "scenario_b_forecast": "Scenario B"}
    columns = [
        _time(forecast),
        column(title, "forecast"),
        *(column(header, name) for name, header in beside.items() if name in shown.table),
        *(_interval(level, aligned) for level in forecast.levels),
    ]
    return Table("", timed(shown.table), columns)


def _for_scenarios(forecast: SeriesForecast, table: Callable[[int], pd.DataFrame]) -> pd.DataFrame:
    """One under the other."""
    tables = {"AB"[scenario]: table(scenario) for scenario in forecast.scenarios}
    return pd.concat(tables, names=["scenario"]).reset_index(0)


def totals(forecast: SeriesForecast) -> Table:
    """Of the levels: over the whole horizon, and by the chosen unit of time."""

    def of(scenario: int) -> pd.DataFrame:
        figures = KeyFigures(forecast, scenario)
        found, average = figures.totals, bool(figures.question.average)
        tables = [pd.DataFrame([found.whole(average)], ["Whole horizon"])]
        if unit := found.unit_for(figures.question):
            tables.append(found.table(unit, average))
        table = pd.concat(tables).rename(columns={"value": "average" if average else "total"})
        return table.reset_index(names="period")

    return Table("Totals", _for_scenarios(forecast, of))


def by_period(forecast: SeriesForecast) -> Table:
    """Of the charted view, by the chosen unit of time, which there must be."""
    scenarios = figures_by_scenario(forecast)
    main, question = totals_in_view(forecast, scenarios[0]), scenarios[0].question
    unit, average = str(main.unit_for(question)), bool(question.average)
    frame = forecast.by_scenario(
        lambda scenario: totals_in_view(forecast, scenarios[scenario]).table(unit, average)
    )

    def periods(rows: pd.DataFrame) -> list[str]:
        known = map(actuals_in, rows["actual_steps"], rows["gaps"])
        return [
            f"{x} (with {each})" if each else x for x, each in zip(rows.index, known, strict=True)
        ]

    columns = [Column("Period", periods)]
    for figures, prefix in zip(scenarios, ("", "scenario_b_"), strict=False):
        levels = (figures.main_level,) if scenarios[1:] else forecast.levels
        columns.append(
            column(figures.name if scenarios[1:] else "Forecast", f"{prefix}value", main.told)
        )
        columns += [_interval(level, main.told, prefix) for level in levels]
    return Table("Averages" if average else "Totals", frame, columns, main.note(average))


def daily_peaks(forecast: SeriesForecast) -> Table | None:
    if not 0 < forecast.frequency.days < 1:
        return None
    frame = _for_scenarios(forecast, lambda each: KeyFigures(forecast, each).totals.daily_peaks())
    if frame.empty:
        return None
    columns = [
        column("Day", "day", str),
        *([column("Scenario", "scenario", str)] if forecast.scenarios[1:] else []),
        column("Time", "time", "{:%H:%M}".format),
        column("Peak", "peak"),
        *(_interval(level, aligned) for level in forecast.levels),
    ]
    note = (
        "The time is that of the day's highest forecast. The peak is the median of the day's "
        "highest value over simulated futures, whenever it comes, so it is a little higher."
    )
    return Table("Daily peaks", frame.reset_index(names="day"), columns, note)


def future_values(forecast: SeriesForecast) -> Table | None:
    """The drivers' values that each scenario assumes, and whether they were given or forecast."""
    if not forecast.choices.effects.drivers:
        return None

    def of(scenario: int) -> pd.DataFrame:
        values = attribution.assumed_drivers(forecast, scenario).rename_axis(
            index="time", columns="driver"
        )
        origins = forecast.future(scenario).stack().isna().map({True: "forecast", False: "given"})
        return values.stack().reset_index(name="value").assign(origin=origins.to_numpy())

    words = [column(name.capitalize(), name, str) for name in ("scenario", "driver", "origin")]
    columns = [_time(forecast), *words, column("Value", "value")]
    return Table("The future values that it assumes", _for_scenarios(forecast, of), columns)


def components(forecast: SeriesForecast) -> Table:
    frame = _for_scenarios(forecast, lambda each: timed(attribution.components(forecast, each)))
    return Table("Components", frame)


def components_of(forecast: SeriesForecast, scenario: int) -> Table:
    parts = attribution.components(forecast, scenario)
    frame = timed(parts).assign(Forecast=parts.sum(axis=1).to_numpy())
    return Table("", frame, [_time(forecast), *map(column, ["Forecast", *parts])])


def effects(forecast: SeriesForecast) -> Table | None:
    if not (sentences := attribution.effect_sentences(forecast)):
        return None
    frame = forecast.fitted.effects
    return Table(
        "Effects", pd.DataFrame({"sentence": sentences}) if forecast.charts_own_model else frame
    )


def backtest(forecast: SeriesForecast) -> Table:
    return comparison(compare(forecast, forecast.has_model))


def comparison(found: Comparison) -> Table:
    """Most accurate first."""
    if not found.has_points:
        raise TooShortError(found.verdict.sentence)
    tests = {name: found.backtests[name] for name in found.ranking}
    frame = pd.DataFrame(
        {"method": name, "charted": name == found.charted, "origins": tested.n_origins}
        | {key: getattr(tested.accuracy, key) for key in ("mae", "rmse", "mape", "mase", "wape")}
        | {f"held_{level}": share for level, share in tested.coverage.items()}
        for name, tested in tests.items()
    )
    columns = [
        column("Method", "method", str),
        column("MAE", "mae"),
        column("RMSE", "rmse"),
        column("MAPE", "mape", lambda x: "–" if math.isnan(x) else f"{x:.1f}%"),
        column("MASE", "mase", lambda x: "–" if math.isnan(x) else f"{x:.2f}"),
        *(column(f"{x}% coverage", f"held_{x}", "{:.0%}".format) for x in (80, 95)),
    ]
    return Table("", frame, columns)


def adjusted(forecast: SeriesForecast) -> Table:
    return Table("Adjusted", timed(forecast.study.forecasts.seasonal_adjustment))


def fitted(forecast: SeriesForecast) -> Table:
    """From the fit on all the data. Residuals are in original units."""
    study = forecast.study
    table = pd.DataFrame(
        {"actual": study.split.whole, "fitted": study.model_results.final.fitted_values}
    )
    return Table("Fitted", timed(table.assign(residual=table["actual"] - table["fitted"])))


def leaderboard(forecast: SeriesForecast) -> Table:
    """Of a cancelled search, the models that were fitted."""
    job = forecast.study.job
    if not job.search.stop:
        job.finish()
    return Table("Leaderboard", job.search.table())


AS_CSV: dict[str, Callable[[SeriesForecast], Table | None]] = {
    "forecast": lambda forecast: Table("Forecast", forecast_table(forecast)),
    "totals": totals,
    "components": components,
    "effects": effects,
    "backtest": backtest,
    "adjusted": adjusted,
    "fitted": fitted,
    "leaderboard": leaderboard,
    "settings": settings,
}
