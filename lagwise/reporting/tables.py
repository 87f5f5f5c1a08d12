"""The forecast and its background as tables."""

from collections.abc import Callable

import pandas as pd

from lagwise.errors import TooShortError
from lagwise.reporting.csv_text import timed
from lagwise.reporting.settings import settings
from lagwise.workspace.results import attribution
from lagwise.workspace.results.comparison import compare
from lagwise.workspace.results.key_figures import KeyFigures, is_counted
from lagwise.workspace.results.views import viewed
from lagwise.workspace.study import Study


def forecast_table(study: Study) -> pd.DataFrame:
    """The levels, with the mean of small counts, then the charted view if that is another."""
    table, shown = study.forecast(), viewed(study)
    if is_counted(study):
        table["mean"] = study.distribution().mean
    if shown.name != "level":
        table = table.join(shown.table.add_prefix(f"{shown.name}_{shown.unit and 'percent_'}"))
    return timed(table)


def _for_scenarios(study: Study, table: Callable[[int], pd.DataFrame]) -> pd.DataFrame:
    """One under the other."""
    tables = {"AB"[scenario]: table(scenario) for scenario in study.scenarios}
    return pd.concat(tables, names=["scenario"]).reset_index(0)


def totals_table(study: Study) -> pd.DataFrame:
    """Over the whole horizon, and by the chosen unit of time."""

    def of(scenario: int) -> pd.DataFrame:
        figures = KeyFigures(study, scenario)
        totals, average = figures.totals, bool(figures.question.average)
        tables = [pd.DataFrame([totals.whole(average)], ["Whole horizon"])]
        if unit := totals.unit_for(figures.question):
            tables.append(totals.table(unit, average))
        table = pd.concat(tables).rename(columns={"mean": "average" if average else "total"})
        return table.rename_axis("period").reset_index()

    return _for_scenarios(study, of)


def future_values_table(study: Study) -> pd.DataFrame:
    """The drivers' values that each scenario assumes, and whether they were given or forecast."""

    def of(scenario: int) -> pd.DataFrame:
        values = attribution.assumed_drivers(study, scenario).rename_axis("time", columns="driver")
        origins = study.future(scenario).stack().isna().map({True: "forecast", False: "given"})
        return values.stack().reset_index(name="value").assign(origin=origins.to_numpy())

    return _for_scenarios(study, of)


def components_table(study: Study) -> pd.DataFrame:
    return _for_scenarios(study, lambda each: timed(attribution.components(study, each)))


def effects_table(study: Study) -> pd.DataFrame:
    if study.charts_own_model:
        return pd.DataFrame({"sentence": attribution.effect_sentences(study)})
    return study.fitted.effects


def backtest_table(study: Study) -> pd.DataFrame:
    """Most accurate first."""
    found = compare(study, study.has_model)
    if not found.has_points:
        raise TooShortError(found.verdict.sentence)
    return pd.DataFrame(
        {"method": name, "charted": name == found.charted, "origins": tested.n_origins}
        | {key: getattr(tested.accuracy, key) for key in ("mae", "rmse", "mape", "mase")}
        | {f"held_{level}": share for level, share in tested.coverage.items()}
        for name in found.ranking
        for tested in [found.backtests[name]]
    )


def adjusted_table(study: Study) -> pd.DataFrame:
    return timed(study.forecasts.seasonal_adjustment)


def fitted_table(study: Study) -> pd.DataFrame:
    """From the fit on all the data. Residuals are in original units."""
    table = pd.DataFrame(
        {"actual": study.split.whole, "fitted": study.model_results.final.fitted_values}
    )
    return timed(table.assign(residual=table["actual"] - table["fitted"]))


def leaderboard_table(study: Study) -> pd.DataFrame:
    """Of a cancelled search, the models that were fitted."""
    if not study.job.search.stop:
        study.job.finish()
    return study.job.search.table()


def settings_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(settings(study), columns=["setting", "value", "reason"])


TABLES = {
    "forecast": forecast_table,
    "totals": totals_table,
    "future-values": future_values_table,
    "components": components_table,
    "effects": effects_table,
    "backtest": backtest_table,
    "adjusted": adjusted_table,
    "fitted": fitted_table,
    "leaderboard": leaderboard_table,
    "settings": settings_table,
}
